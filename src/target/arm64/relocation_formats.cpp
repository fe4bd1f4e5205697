#include "target/arm64/relocation_formats.h"

#include "base/check.h"
#include "target/plain_words.h"

namespace bromo {

using namespace arm64;

namespace {

constexpr uint32_t kPageShift = 12;

// Some bits of an instruction.
struct Field {
  uint64_t read(Address place) const { return instruction_at(place) >> position & mask(); }
  int64_t read_signed(Address place) const {
    return static_cast<int64_t>(read(place) << (64 - bits)) >> (64 - bits);
  }
  // One aligned store, so that a thread that executes the instruction sees all of it or none.
  void write(Address place, uint64_t value) const {
    const uint64_t others = instruction_at(place) & ~(mask() << position);
    __atomic_store_n(at_address<uint32_t>(place),
                     static_cast<uint32_t>(others | (value & mask()) << position),
                     __ATOMIC_RELAXED);
  }
  void write_signed(Address place, int64_t value) const {
    if (value >> (bits - 1) != value >> 63)
      fatal("a distance of {} does not fit in {} bits", value, bits);
    write(place, static_cast<uint64_t>(value));
  }
  uint64_t mask() const { return (uint64_t{1} << bits) - 1; }

  uint32_t position;
  uint32_t bits;
};

constexpr Field kPagesLow{29, 2};
constexpr Field kPagesHigh{5, 19};
constexpr Field kPageOffset{10, 12};
constexpr Field kPiece{5, 16};

Field distance_field(RelocationFormat branch) {
  return branch == kBranch26 ? Field{0, 26} : branch == kBranch19 ? Field{5, 19} : Field{5, 14};
}

uint32_t piece_count(RelocationFormat move) { return move == kMoveWide64 ? 4 : 2; }

}  // namespace

uint64_t read_relocation(Address place, RelocationFormat format) {
  if (is_plain_word(format)) return read_plain_word(place, format);
  if (format == kMoveWide32 || format == kMoveWide64) {
    uint64_t value = 0;
    for (uint32_t i = 0; i < piece_count(format); ++i, place += kInstructionBytes) {
      value |= kPiece.read(place) << i * kPiece.bits;
    }
    return value;
  }
  if (format == kPageAndOffset) {
    const uint64_t pages = static_cast<uint64_t>(kPagesHigh.read_signed(place)) << kPagesLow.bits |
                           kPagesLow.read(place);
    return ((place >> kPageShift) + pages) << kPageShift |
           kPageOffset.read(place + kInstructionBytes);
  }
  return place +
         static_cast<uint64_t>(distance_field(format).read_signed(place)) * kInstructionBytes;
}

void write_relocation(Address place, RelocationFormat format, uint64_t value) {
  if (is_plain_word(format)) return write_plain_word(place, format, value);
  if (format == kMoveWide32 || format == kMoveWide64) {
    if (format == kMoveWide32 && value > UINT32_MAX)
      fatal("an operand of {} does not fit in 32 bits", value);
    for (uint32_t i = 0; i < piece_count(format); ++i, place += kInstructionBytes) {
      kPiece.write(place, value >> i * kPiece.bits);
    }
  } else if (format == kPageAndOffset) {
    const auto pages = static_cast<int64_t>((value >> kPageShift) - (place >> kPageShift));
    kPagesHigh.write_signed(place, pages >> kPagesLow.bits);
    kPagesLow.write(place, static_cast<uint64_t>(pages));
    kPageOffset.write(place + kInstructionBytes, value);
  } else {
    distance_field(format).write_signed(place,
                                        static_cast<int64_t>(value - place) / kInstructionBytes);
  }
}

}  // namespace bromo
