// CRC32, CRC32C and Adler32, of arrays and of memory outside the heap.
#include "codegen/intrinsics/operands.h"
#include "runtime/objects/raw_access.h"
#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;
using Block = Vector<uint64_t, 16>;

// --- CRCs. Their polynomials are reflected: the lowest bit has the highest degree.

constexpr uint32_t kIeee = 0xEDB88320;
constexpr uint32_t kCastagnoli = 0x82F63B78;

constexpr uint32_t times_x(uint32_t polynomial, uint32_t value, size_t times) {
  while (times-- > 0) value = value >> 1 ^ ((value & 1) != 0 ? polynomial : 0);
  return value;
}

// The factor that gives a carry-less product of 1 in the low 64 bits.
constexpr uint64_t carryless_inverse(uint64_t odd) {
  uint64_t inverse = 0;
  for (uint64_t rest = 1; rest != 0; rest ^= odd << std::countr_zero(rest)) inverse |= rest & -rest;
  return inverse;
}

// Carry-less multiplication folds a message into 16 bytes that have the same remainder. A `crc` is
// the remainder itself, not its complement.
template <uint32_t kPolynomial>
class Crc {
 public:
  static uint32_t add_by_table(uint32_t crc, uint8_t byte) {
    static constexpr auto kTable = [] {
      std::array<uint32_t, 256> table{};
      for (uint32_t i = 0; i < table.size(); ++i) table[i] = times_x(kPolynomial, i, 8);
      return table;
    }();
    return crc >> 8 ^ kTable[(crc ^ byte) & 0xFF];
  }

  static uint32_t add(uint32_t crc, const uint8_t* bytes, size_t count) {
    constexpr size_t kLeastFolded = kHasInstruction ? 3 * 64 : 2 * sizeof(Block);
    const uint8_t* end = bytes + count;
    // With an instruction for each polynomial, `has_crc` does not ask for carry-less products.
    if (count >= kLeastFolded && (!kHasIeeeCrc || has_carryless_products())) {
      const Block sum =
          count >= kWidth ? folded<Longs>(crc, bytes, end) : folded<Block>(crc, bytes, end);
      crc = add_word(add_word(0, sum[0]), sum[1]);
    }
    for (; end - bytes >= 8; bytes += 8) crc = add_word(crc, load<uint64_t>(bytes));
    for (; bytes != end; ++bytes)
      crc = kHasInstruction ? add_to_crc<kIsIeee>(crc, *bytes) : add_by_table(crc, *bytes);
    return crc;
  }

 private:
  static constexpr bool kIsIeee = kPolynomial == kIeee;
  static constexpr bool kHasInstruction = kHasIeeeCrc || !kIsIeee;

  // Adding the multiple of the polynomial that clears the word leaves the remainder above it.
  static uint32_t add_word(uint32_t crc, uint64_t word) {
    if constexpr (kHasInstruction) return add_to_crc<kIsIeee>(crc, word);
    constexpr uint64_t kWhole = uint64_t{kPolynomial} << 1 | 1;
    constexpr uint64_t kInverse = carryless_inverse(kWhole);
    const Block quotient = carryless_product<0>(Block{word ^ crc}, Block{kInverse});
    return carryless_product<0>(quotient, Block{kWhole})[1];
  }

  // What has the same remainder `kBytes` further on. A product of reflected operands, one of which
  // fills only the low half of its word, is too high by 33 degrees.
  template <size_t kBytes, typename V>
  static V advanced(V value) {
    constexpr uint32_t kOne = 1U << 31;
    constexpr uint32_t kForEarlierWord = times_x(kPolynomial, kOne, 8 * kBytes + 64 - 33);
    constexpr uint32_t kForLaterWord = times_x(kPolynomial, kOne, 8 * kBytes - 33);
    const V factors = repeated<sizeof(V)>(Block{kForEarlierWord, kForLaterWord});
    return carryless_product<0>(value, factors) ^ carryless_product<1>(value, factors);
  }

  // Folds `sum` and the whole blocks after it, and moves `bytes` past them.
  template <typename V>
  [[gnu::always_inline]] static Block narrowed(V sum, const uint8_t*& bytes, const uint8_t* end) {
    for (; bytes + sizeof(V) <= end; bytes += sizeof(V))
      sum = advanced<sizeof(V)>(sum) ^ load<V>(bytes);
    if constexpr (constexpr size_t kHalf = sizeof(V) / 2; kHalf >= sizeof(Block)) {
      return narrowed(advanced<kHalf>(piece_of<kHalf>(sum)) ^ piece_of<kHalf, 1>(sum), bytes, end);
    } else {
      return sum;
    }
  }

  // There is at least one `V`.
  template <typename V>
  [[gnu::always_inline]] static Block folded(uint32_t crc, const uint8_t*& bytes,
                                             const uint8_t* end) {
    V sums[4];
    if (sizeof(V) < kWidth || bytes + sizeof sums > end) {
      const V first = load<V>(bytes) ^ V { crc };
      return narrowed(first, bytes += sizeof(V), end);
    }
    for_each(sums, [&](V& sum, size_t at) { sum = load<V>(bytes + at); });
    sums[0] ^= V{crc};
    for (bytes += sizeof sums; bytes + sizeof sums <= end; bytes += sizeof sums) {
      for_each(sums, [&](V& sum, size_t at) {
        sum = advanced<4 * sizeof(V)>(sum) ^ load<V>(bytes + at);
      });
    }
    return narrowed(advanced<3 * sizeof(V)>(sums[0]) ^ advanced<2 * sizeof(V)>(sums[1]) ^
                        advanced<sizeof(V)>(sums[2]) ^ sums[3],
                    bytes, end);
  }
};

// CRC32 keeps the complement of the remainder.
uint32_t crc32(uint32_t crc, const uint8_t* bytes, size_t count) {
  return ~Crc<kIeee>::add(~crc, bytes, count);
}

uint32_t crc32_of_byte(uint32_t crc, int32_t value) {
  return ~Crc<kIeee>::add_by_table(~crc, value);
}

// --- Adler-32 (RFC 1950)

// Each byte adds itself to the second sum once for each byte from it to the end. The last vector is
// padded with zeros, whose share is then taken off.
uint32_t adler32(uint32_t checksum, const uint8_t* bytes, size_t count) {
  constexpr uint32_t kModulus = 65521;
  constexpr size_t kLongestRun = 4096 * kWidth;  // No lane overflows within it.
  const auto weights = generated<Bytes>([](size_t i) { return kWidth - i; });
  uint64_t first = checksum & 0xFFFF;
  uint64_t second = checksum >> 16;
  while (const size_t run = std::min(count, kLongestRun)) {
    Longs sums{};
    Longs earlier_sums{};
    Ints weighted{};
    const auto add = [&](Bytes vector) {
      earlier_sums += sums;
      sums += sums_of_bytes(vector);
      weighted += viewed_as<uint32_t>(
          paired_short_products(paired_byte_products(vector, weights), Shorts{} + 1));
    };
    size_t at = 0;
#pragma GCC unroll 2
    for (; at + kWidth < run; at += kWidth) add(load<Bytes>(bytes + at));
    add(load_first<Bytes>(bytes + at, run - at));
    const uint64_t sum = __builtin_reduce_add(sums);
    const Longs pairs = viewed_as<uint64_t>(weighted);
    second += first * run - sum * (at + kWidth - run) +
              __builtin_reduce_add(earlier_sums * kWidth + (pairs & UINT32_MAX) + (pairs >> 32));
    second %= kModulus;
    first = (first + sum) % kModulus;
    bytes += run;
    count -= run;
  }
  return second << 16 | first;
}

// --- The library's methods

// CRC32C gives a range by its end, and the others by its count.
enum class Limit : bool { kCount, kEnd };

template <Limit kLimit>
int64_t count_of(int32_t start, int32_t limit) {
  return kLimit == Limit::kEnd ? int64_t{limit} - start : limit;
}

template <auto kAdd, Limit kLimit>
LeafResult of_array(uint32_t checksum, Ref array, int32_t start, int32_t limit) {
  const int64_t count = count_of<kLimit>(start, limit);
  const auto* bytes = range_of<uint8_t>(array, start, count);
  if (bytes == nullptr) return LeafResult::kDeclined;
  return run(count, [=] { return done(kAdd(checksum, bytes, count)); }, array);
}

// The library keeps the memory from being freed meanwhile.
template <auto kAdd, Limit kLimit>
LeafResult of_memory(uint32_t checksum, const uint8_t* memory, int32_t start, int32_t limit) {
  const int64_t count = count_of<kLimit>(start, limit);
  if (count < 0) return LeafResult::kDeclined;
  return run(count, [=] {
    return runtime::raw_access_or<kFaulted>(
        [=] { return done(kAdd(checksum, memory + start, count)); });
  });
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable checksum_intrinsics<kWidth>() {
  constexpr auto kCrc32c = Crc<kCastagnoli>::add;
  using enum Limit;
  using enum Writes;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kAdler32OfArray, of_array<adler32, kCount>, kNothing},
      {Intrinsic::kAdler32OfMemory, of_memory<adler32, kCount>, kNothing},
      {Intrinsic::kCrc32OfByte, crc32_of_byte, kNothing},
      {Intrinsic::kCrc32OfArray, of_array<crc32, kCount>, kNothing, has_crc()},
      {Intrinsic::kCrc32OfMemory, of_memory<crc32, kCount>, kNothing, has_crc()},
      {Intrinsic::kCrc32cOfArray, of_array<kCrc32c, kEnd>, kNothing, has_crc()},
      {Intrinsic::kCrc32cOfMemory, of_memory<kCrc32c, kEnd>, kNothing, has_crc()},
  };
  return kMethods;
}

}  // namespace bromo::codegen
