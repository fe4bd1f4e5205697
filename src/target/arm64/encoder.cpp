#include "target/arm64/encoder.h"

#include <algorithm>
#include <bit>

namespace bromo::arm64 {

using enum Size;

namespace {

constexpr uint32_t kJump = 0x1400'0000;
constexpr uint32_t kCall = 0x9400'0000;

// A register's number, in a field in which 31 means zero, and in one in which it means sp.
uint32_t number(Register reg) {
  BROMO_CHECK(raw(reg) <= raw(zr));
  return raw(reg);
}
uint32_t number_or_sp(Register reg) {
  BROMO_CHECK(raw(reg) < raw(zr) || reg == sp);
  return raw(reg) & 31;
}
uint32_t number(FloatRegister reg) { return raw(reg); }

// The three fields that most instructions have.
uint32_t fields(auto to, auto left) { return number(left) << 5 | number(to); }
uint32_t fields(auto to, auto left, auto right) { return number(right) << 16 | fields(to, left); }

uint32_t width(Size size) {
  BROMO_ASSERT(size >= k32);
  return size == k64 ? 1U << 31 : 0;
}
uint32_t type(Precision precision) { return precision == Precision::kDouble ? 1U << 22 : 0; }
uint32_t type(Size size) { return size == k64 ? 1U << 22 : 0; }
uint32_t bit(bool is_set, uint32_t position) { return is_set ? 1U << position : 0; }
uint32_t at(auto value, uint32_t position) { return static_cast<uint32_t>(value) << position; }

uint32_t shifted_operand(Size size, Shifted right) {
  BROMO_CHECK(right.amount < bits_of(size));
  return at(right.kind, 22) | number(right.reg) << 16 | at(right.amount, 10);
}

uint32_t result_of(AddOp op, Register to) {
  return op == AddOp::kAdds || op == AddOp::kSubs ? number(to) : number_or_sp(to);
}

uint32_t float_access(FloatSize size) {
  return 0x3C00'0000 | (size == FloatSize::k128 ? 1U << 23 : at(size, 30));
}
uint32_t float_pair(FloatSize size) { return 0x2C00'0000 | at(raw(size) - 2, 30); }

// A branch gets its veneer while those of all its successors would still be within its reach.
constexpr uint32_t patience_of(RelocationFormat branch) { return reach_of(branch) / 8 * 3; }

}  // namespace

std::optional<uint32_t> encode_logic_immediate(Size size, uint64_t value) {
  if (size != k64) value = static_cast<uint32_t>(value) * 0x1'0000'0001U;
  if (value == 0 || ~value == 0) return {};
  // Turned so that a run of ones starts at bit 0, the value shows the run and the gap before it.
  const int turn = std::countr_zero(value & (value + 1)) % 64;
  const uint64_t turned = std::rotr(value, turn);
  const int ones = std::countr_one(turned);
  const int period = ones + std::countl_zero(turned);
  if (std::rotr(value, period) != value) return {};
  return bit(period == 64, 12) | at(-turn & (period - 1), 6) |
         at((-2 * period | (ones - 1)) & 63, 0);
}

// The eight bits are a sign, three of the exponent around its bias, and four of the fraction.
std::optional<uint8_t> encode_float_immediate(Precision precision, uint64_t bits) {
  const bool is_double = precision == Precision::kDouble;
  const uint32_t dropped = is_double ? 48 : 19;
  const uint32_t sign = is_double ? 63 : 31;
  const uint64_t half = uint64_t{1} << (sign - dropped - 7);
  const uint64_t exponent_top = bits >> (dropped + 6) & (2 * half - 1);
  if (bits << (64 - dropped) != 0 || (exponent_top != half && exponent_top != half - 1)) return {};
  return static_cast<uint8_t>((bits >> sign & 1) << 7 | (bits >> dropped & 0x7f));
}

// --- Arithmetic

void Encoder::add_sub(AddOp op, Size size, Register to, Register left, Shifted right) {
  BROMO_CHECK(right.kind != Shift::kRor);
  emit(0x0B00'0000 | width(size) | at(op, 29) | shifted_operand(size, right) | fields(to, left));
}

void Encoder::add_sub(AddOp op, Size size, Register to, Register left, Extended right) {
  BROMO_CHECK(right.amount <= 4);
  emit(0x0B20'0000 | width(size) | at(op, 29) | number(right.reg) << 16 | at(right.kind, 13) |
       at(right.amount, 10) | number_or_sp(left) << 5 | result_of(op, to));
}

void Encoder::add_sub(AddOp op, Size size, Register to, Register left, int64_t right) {
  BROMO_CHECK(is_add_immediate(right));
  const uint32_t immediate = right < 4096 ? at(right, 10) : 1U << 22 | at(right >> 12, 10);
  emit(0x1100'0000 | width(size) | at(op, 29) | immediate | number_or_sp(left) << 5 |
       result_of(op, to));
}

void Encoder::logic(LogicOp op, Size size, Register to, Register left, Shifted right) {
  emit(0x0A00'0000 | width(size) | at(raw(op) & 3, 29) | at(raw(op) >> 2, 21) |
       shifted_operand(size, right) | fields(to, left));
}

void Encoder::logic(LogicOp op, Size size, Register to, Register left, uint64_t right) {
  const std::optional<uint32_t> immediate = encode_logic_immediate(size, right);
  if (!immediate || op > LogicOp::kAnds) fatal("no logical instruction holds {:#x}", right);
  emit(0x1200'0000 | width(size) | at(op, 29) | *immediate << 10 | number(left) << 5 |
       (op == LogicOp::kAnds ? number(to) : number_or_sp(to)));
}

void Encoder::mov(Size size, Register to, Register from) {
  if (to == sp || from == sp) return add(size, to, from, 0);
  logic(LogicOp::kOrr, size, to, zr, from);
}

void Encoder::move_wide(MoveWideOp op, Size size, Register to, uint16_t value, uint32_t shift) {
  BROMO_CHECK(shift % 16 == 0 && shift < bits_of(size));
  emit(0x1280'0000 | width(size) | at(op, 29) | at(shift / 16, 21) | at(value, 5) | number(to));
}

void Encoder::multiply(MultiplyOp op, Size size, Register to, Register left, Register right,
                       Register addend) {
  BROMO_CHECK(op <= MultiplyOp::kMsub || size == k64);
  emit(0x1B00'0000 | width(size) | at(raw(op) >> 1, 21) | at(raw(op) & 1, 15) |
       number(addend) << 10 | fields(to, left, right));
}

void Encoder::divide(DivideOp op, Size size, Register to, Register left, Register right) {
  emit(0x1AC0'0000 | width(size) | at(op, 10) | fields(to, left, right));
}

void Encoder::unary(UnaryOp op, Size size, Register to, Register from) {
  BROMO_CHECK(op != UnaryOp::kRev64 || size == k64);
  emit(0x5AC0'0000 | width(size) | at(op, 10) | fields(to, from));
}

// --- Shifts and bit fields

void Encoder::shift(Shift kind, Size size, Register to, Register from, uint32_t count) {
  const uint32_t top = bits_of(size) - 1;
  BROMO_CHECK(count <= top);
  switch (kind) {
    case Shift::kLsl: return bitfield(BitfieldOp::kUbfm, size, to, from, -count & top, top - count);
    case Shift::kLsr: return bitfield(BitfieldOp::kUbfm, size, to, from, count, top);
    case Shift::kAsr: return bitfield(BitfieldOp::kSbfm, size, to, from, count, top);
    case Shift::kRor: return extr(size, to, from, from, count);
  }
}

void Encoder::shift(Shift kind, Size size, Register to, Register from, Register count) {
  emit(0x1AC0'2000 | width(size) | at(kind, 10) | fields(to, from, count));
}

void Encoder::bitfield(BitfieldOp op, Size size, Register to, Register from, uint32_t rotation,
                       uint32_t top_bit) {
  BROMO_CHECK(rotation < bits_of(size) && top_bit < bits_of(size));
  emit(0x1300'0000 | width(size) | type(size) | at(op, 29) | rotation << 16 | top_bit << 10 |
       fields(to, from));
}

void Encoder::zero_extend(Register to, Size from_size, Register from) {
  if (from_size >= k32) return mov(from_size, to, from);
  bitfield(BitfieldOp::kUbfm, k32, to, from, 0, bits_of(from_size) - 1);
}

void Encoder::extr(Size size, Register to, Register high, Register low, uint32_t lowest_bit) {
  BROMO_CHECK(lowest_bit < bits_of(size));
  emit(0x1380'0000 | width(size) | type(size) | lowest_bit << 10 | fields(to, high, low));
}

// --- Conditions

void Encoder::select(SelectOp op, Size size, Register to, Register if_true, Register otherwise,
                     Condition condition) {
  emit(0x1A80'0000 | width(size) | at(raw(op) >> 1, 30) | at(condition, 12) | at(raw(op) & 1, 10) |
       fields(to, if_true, otherwise));
}

void Encoder::ccmp(Size size, Register left, Register right, uint8_t nzcv, Condition condition) {
  emit(0x7A40'0000 | width(size) | number(right) << 16 | at(condition, 12) | number(left) << 5 |
       nzcv);
}

void Encoder::ccmp(Size size, Register left, int32_t right, uint8_t nzcv, Condition condition) {
  BROMO_CHECK(right >= -31 && right <= 31);
  emit(0x3A40'0800 | width(size) | bit(right >= 0, 30) | at(right < 0 ? -right : right, 16) |
       at(condition, 12) | number(left) << 5 | nzcv);
}

// --- Loads and stores

void Encoder::access(uint32_t opcode, uint32_t size_log2, uint32_t reg, Place place) {
  const uint32_t common = opcode | number_or_sp(place.base) << 5 | reg;
  const int32_t offset = place.offset;
  if (place.mode == Place::Mode::kIndexed) {
    return emit(common | 0x0020'0800 | number(place.index) << 16 | at(place.extend, 13) |
                bit(place.is_scaled && size_log2 != 0, 12));
  }
  if (place.mode == Place::Mode::kOffset && offset >= 0 && offset % (1 << size_log2) == 0) {
    BROMO_CHECK(is_access_offset(offset, size_log2));
    return emit(common | 1U << 24 | at(offset >> size_log2, 10));
  }
  constexpr uint32_t kModes[] = {0, 3, 1};
  BROMO_CHECK(offset >= -256 && offset < 256);
  emit(common | at(offset & 0x1ff, 12) | kModes[raw(place.mode)] << 10);
}

void Encoder::access_pair(uint32_t opcode, uint32_t size_log2, uint32_t first, uint32_t second,
                          Place place) {
  constexpr uint32_t kModes[] = {2, 3, 1};
  BROMO_CHECK(size_log2 >= 2 && place.mode != Place::Mode::kIndexed &&
              is_pair_offset(place.offset, size_log2));
  emit(opcode | kModes[raw(place.mode)] << 23 | at(place.offset >> size_log2 & 0x7f, 15) |
       second << 10 | number_or_sp(place.base) << 5 | first);
}

void Encoder::ldr(Size size, Register to, Place from) {
  access(0x3840'0000 | at(size, 30), raw(size), number(to), from);
}

void Encoder::ldrs(Size size, Register to, Size from_size, Place from) {
  BROMO_CHECK(from_size < size);
  access(0x3880'0000 | at(from_size, 30) | bit(size != k64, 22), raw(from_size), number(to), from);
}

void Encoder::str(Size size, Register from, Place to) {
  access(0x3800'0000 | at(size, 30), raw(size), number(from), to);
}

void Encoder::ldr(FloatSize size, FloatRegister to, Place from) {
  access(float_access(size) | 1U << 22, raw(size), number(to), from);
}

void Encoder::str(FloatSize size, FloatRegister from, Place to) {
  access(float_access(size), raw(size), number(from), to);
}

void Encoder::ldp(Size size, Register first, Register second, Place from) {
  access_pair(0x2840'0000 | width(size), raw(size), number(first), number(second), from);
}

void Encoder::stp(Size size, Register first, Register second, Place to) {
  access_pair(0x2800'0000 | width(size), raw(size), number(first), number(second), to);
}

void Encoder::ldp(FloatSize size, FloatRegister first, FloatRegister second, Place from) {
  access_pair(float_pair(size) | 1U << 22, raw(size), number(first), number(second), from);
}

void Encoder::stp(FloatSize size, FloatRegister first, FloatRegister second, Place to) {
  access_pair(float_pair(size), raw(size), number(first), number(second), to);
}

void Encoder::prfm(Prefetch hint, Place address) { access(0xF880'0000, 3, raw(hint), address); }

// --- Ordered and atomic accesses

void Encoder::ldar(Size size, Register to, Register address) {
  emit(0x08DF'FC00 | at(size, 30) | fields(to, address));
}

void Encoder::stlr(Size size, Register from, Register address) {
  emit(0x089F'FC00 | at(size, 30) | fields(from, address));
}

void Encoder::ldxr(Size size, Register to, Register address, bool acquires) {
  emit(0x085F'7C00 | at(size, 30) | bit(acquires, 15) | fields(to, address));
}

void Encoder::stxr(Size size, Register failed, Register from, Register address, bool releases) {
  BROMO_CHECK(failed != from && failed != address);
  emit(0x0800'7C00 | at(size, 30) | bit(releases, 15) | fields(from, address, failed));
}

void Encoder::cas(Size size, Register expected_then_old, Register value, Register address,
                  Ordering order) {
  emit(0x08A0'7C00 | at(size, 30) | bit(order.acquires, 22) | bit(order.releases, 15) |
       fields(value, address, expected_then_old));
}

void Encoder::atomic(AtomicOp op, Size size, Register value, Register old, Register address,
                     Ordering order) {
  emit(0x3820'0000 | at(size, 30) | bit(order.acquires, 23) | bit(order.releases, 22) | at(op, 12) |
       fields(old, address, value));
}

void Encoder::dmb(Barrier barrier) { emit(0xD503'30BF | at(barrier, 8)); }
void Encoder::isb() { emit(0xD503'3FDF); }
void Encoder::hint(Hint hint) { emit(0xD503'201F | at(hint, 5)); }

// --- Control flow

void Encoder::emit_branch(uint32_t instruction, RelocationFormat format, Label& target) {
  emit(instruction);
  use_distance(target, last_instruction(), format);
  if (format != kBranch26 && !target.is_bound()) {
    veneers_due_ = std::min(veneers_due_, last_instruction() + patience_of(format));
  }
}

void Encoder::emit_branch(uint32_t instruction, Address target) {
  emit_veneers_if_due();
  relocate(RelocationKind::kCodeTarget, kBranch26, target);
  emit32(instruction);
}

// Each veneer takes over its branch's use of the label. The shortest branches come first.
void Encoder::emit_veneers(uint32_t horizon) {
  veneers_due_ = UINT32_MAX;
  std::optional<uint32_t> jump_over;
  for (const RelocationFormat branch : {kBranch14, kBranch19}) {
    for_each_pending_distance([&](uint32_t& place, RelocationFormat& format) {
      if (format != branch) return;
      const uint32_t due = place + patience_of(branch);
      // Those that are half due come along, so that islands are few.
      if (due - patience_of(branch) / 2 > horizon) {
        veneers_due_ = std::min(veneers_due_, due);
        return;
      }
      if (!jump_over) {
        jump_over = offset();
        emit32(kJump);
      }
      emit32(kJump);
      write_relocation(address_in_buffer(place), branch, address_in_buffer(last_instruction()));
      place = last_instruction();
      format = kBranch26;
    });
  }
  if (jump_over)
    write_relocation(address_in_buffer(*jump_over), kBranch26, address_in_buffer(offset()));
}

void Encoder::b(Label& target) { emit_branch(kJump, kBranch26, target); }
void Encoder::b(Address target) { emit_branch(kJump, target); }
void Encoder::bl(Label& target) { emit_branch(kCall, kBranch26, target); }
void Encoder::bl(Address target) { emit_branch(kCall, target); }
void Encoder::br(Register target) { emit(0xD61F'0000 | number(target) << 5); }
void Encoder::blr(Register target) { emit(0xD63F'0000 | number(target) << 5); }
void Encoder::ret() { emit(0xD65F'03C0); }
void Encoder::brk(uint16_t code) { emit(0xD420'0000 | at(code, 5)); }
void Encoder::udf() { emit(0); }

void Encoder::b(Condition condition, Label& target) {
  emit_branch(0x5400'0000 | at(condition, 0), kBranch19, target);
}

void Encoder::cbz(bool if_zero, Size size, Register value, Label& target) {
  emit_branch(0x3400'0000 | width(size) | bit(!if_zero, 24) | number(value), kBranch19, target);
}

void Encoder::tbz(bool if_zero, Register value, uint32_t index, Label& target) {
  BROMO_CHECK(index < 64);
  emit_branch(
      0x3600'0000 | index >> 5 << 31 | bit(!if_zero, 24) | (index & 31) << 19 | number(value),
      kBranch14, target);
}

// --- Floating point

void Encoder::float_unary(FloatUnaryOp op, Precision from_precision, FloatRegister to,
                          FloatRegister from) {
  emit(0x1E20'4000 | type(from_precision) | at(op, 15) | fields(to, from));
}

void Encoder::fcvt_from_half(FloatRegister to, FloatRegister from) {
  emit(0x1EE2'4000 | fields(to, from));
}

void Encoder::float_op(FloatOp op, Precision precision, FloatRegister to, FloatRegister left,
                       FloatRegister right) {
  emit(0x1E20'0800 | type(precision) | at(op, 12) | fields(to, left, right));
}

void Encoder::fused(FusedOp op, Precision precision, FloatRegister to, FloatRegister left,
                    FloatRegister right, FloatRegister addend) {
  emit(0x1F00'0000 | type(precision) | at(raw(op) >> 1, 21) | at(raw(op) & 1, 15) |
       number(addend) << 10 | fields(to, left, right));
}

void Encoder::fcmp(Precision precision, FloatRegister left, FloatRegister right) {
  emit(0x1E20'2000 | type(precision) | number(right) << 16 | number(left) << 5);
}

void Encoder::fcmp_zero(Precision precision, FloatRegister left) {
  emit(0x1E20'2008 | type(precision) | number(left) << 5);
}

void Encoder::fcsel(Precision precision, FloatRegister to, FloatRegister if_true,
                    FloatRegister otherwise, Condition condition) {
  emit(0x1E20'0C00 | type(precision) | at(condition, 12) | fields(to, if_true, otherwise));
}

void Encoder::fmov(Size size, FloatRegister to, Register from) {
  emit(0x1E27'0000 | width(size) | type(size) | fields(to, from));
}

void Encoder::fmov(Size size, Register to, FloatRegister from) {
  emit(0x1E26'0000 | width(size) | type(size) | fields(to, from));
}

void Encoder::fmov(Precision precision, FloatRegister to, uint8_t encoded) {
  emit(0x1E20'1000 | type(precision) | at(encoded, 13) | number(to));
}

void Encoder::scvtf(Precision precision, FloatRegister to, Size from_size, Register from) {
  emit(0x1E22'0000 | width(from_size) | type(precision) | fields(to, from));
}

void Encoder::to_integer(ToIntegerOp op, Size size, Register to, Precision precision,
                         FloatRegister from) {
  emit(0x1E20'0000 | width(size) | type(precision) | at(op, 16) | fields(to, from));
}

void Encoder::mov(FloatRegister to, FloatRegister from) {
  emit(0x4EA0'1C00 | fields(to, from, from));
}

void Encoder::movi_zero(FloatRegister to) { emit(0x6F00'E400 | number(to)); }

}  // namespace bromo::arm64
