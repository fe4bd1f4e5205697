// CRC-32, CRC-32C and Adler-32. For the first two, carry-less multiplication folds the message into
// 16 bytes that have the same remainder. Polynomials are reflected: the lowest bit has the highest
// degree.
#include <wmmintrin.h>

#include "codegen/intrinsics/x64/vectors.h"
#include "target/x64/cpu_features.h"

namespace bromo::codegen {
namespace {

constexpr uint32_t kIeee = 0xEDB88320;
constexpr uint32_t kCastagnoli = 0x82F63B78;

template <uint32_t kPolynomial>
class Crc {
 public:
  [[gnu::target("pclmul")]] static uint32_t update(uint32_t crc, const uint8_t* bytes,
                                                   size_t count) {
    constexpr size_t kStreams = 4;
    constexpr size_t kBatch = kStreams * sizeof(Vector);
    if (count < sizeof(Vector)) return update_bytewise(crc, bytes, count);
    const uint8_t* end = bytes + count;
    Vector sum = load(bytes) ^ _mm_cvtsi32_si128(crc);
    if (count >= kBatch) {
      Vector sums[kStreams] = {sum, load(bytes + 16), load(bytes + 32), load(bytes + 48)};
      for (; bytes + 2 * kBatch <= end; bytes += kBatch) {
#pragma GCC unroll 4
        for (size_t i = 0; i < kStreams; ++i) {
          sums[i] = advanced<kBatch>(sums[i]) ^ load(bytes + kBatch + i * sizeof(Vector));
        }
      }
      sum = sums[0];
      for (size_t i = 1; i < kStreams; ++i) sum = advanced<sizeof(Vector)>(sum) ^ sums[i];
      bytes += kBatch - sizeof(Vector);
    }
    for (bytes += sizeof(Vector); bytes + sizeof(Vector) <= end; bytes += sizeof(Vector)) {
      sum = advanced<sizeof(Vector)>(sum) ^ load(bytes);
    }
    crc = update_bytewise(0, reinterpret_cast<const uint8_t*>(&sum), sizeof sum);
    return update_bytewise(crc, bytes, end - bytes);
  }

  static uint32_t update_bytewise(uint32_t crc, const uint8_t* bytes, size_t count) {
    static constexpr auto kTable = [] {
      std::array<uint32_t, 256> table{};
      for (uint32_t i = 0; i < table.size(); ++i) table[i] = times_x(i, 8);
      return table;
    }();
    for (const uint8_t byte : std::span{bytes, count}) {
      crc = kPolynomial == kCastagnoli ? _mm_crc32_u8(crc, byte)
                                       : crc >> 8 ^ kTable[(crc ^ byte) & 0xFF];
    }
    return crc;
  }

 private:
  static constexpr uint32_t times_x(uint32_t value, size_t times) {
    while (times-- > 0) value = value >> 1 ^ ((value & 1) != 0 ? kPolynomial : 0);
    return value;
  }

  // What has the same remainder `kBytes` further on. A product of reflected operands, one of which
  // fills only the low half of its word, is too high by 33 degrees.
  template <size_t kBytes>
  [[gnu::target("pclmul")]] static Vector advanced(Vector value) {
    constexpr uint32_t kOne = 1U << 31;
    constexpr uint32_t kForEarlierHalf = times_x(kOne, 8 * kBytes + 64 - 33);
    constexpr uint32_t kForLaterHalf = times_x(kOne, 8 * kBytes - 33);
    const Vector factors = _mm_set_epi64x(kForLaterHalf, kForEarlierHalf);
    return _mm_clmulepi64_si128(value, factors, 0x00) ^ _mm_clmulepi64_si128(value, factors, 0x11);
  }
};

// CRC32 keeps the complement of the remainder, and CRC32C the remainder.
uint32_t crc32_of_byte(uint32_t crc, int32_t value) {
  const auto byte = static_cast<uint8_t>(value);
  return ~Crc<kIeee>::update_bytewise(~crc, &byte, 1);
}

LeafResult crc32_of_memory(uint32_t crc, const uint8_t* memory, int32_t start, int32_t count) {
  return run(count, [=] { return done(~Crc<kIeee>::update(~crc, memory + start, count)); });
}

LeafResult crc32_of_array(uint32_t crc, Ref array, int32_t start, int32_t count) {
  const auto* bytes = range_of<uint8_t>(array, start, count);
  if (bytes == nullptr) return LeafResult::kDeclined;
  return run(count, [=] { return done(~Crc<kIeee>::update(~crc, bytes, count)); }, array);
}

LeafResult crc32c_of_array(uint32_t crc, Ref array, int32_t start, int32_t end) {
  const int64_t count = int64_t{end} - start;
  const auto* bytes = range_of<uint8_t>(array, start, count);
  if (bytes == nullptr) return LeafResult::kDeclined;
  return run(count, [=] { return done(Crc<kCastagnoli>::update(crc, bytes, count)); }, array);
}

// RFC 1950. Each byte adds itself to the second sum once for each byte from it to the end.
LeafResult adler32(uint32_t checksum, const uint8_t* bytes, int32_t count) {
  constexpr uint32_t kModulus = 65521;
  constexpr int32_t kLongestRun = 256 * sizeof(Vector);  // No lane overflows within it.
  const Vector weights = _mm_setr_epi8(16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1);
  uint64_t first = checksum & 0xFFFF;
  uint64_t second = checksum >> 16;
  while (const int32_t run = std::min(count, kLongestRun) & -int32_t{sizeof(Vector)}) {
    Vector sums{};
    Vector earlier_sums{};
    Vector weighted{};
    for (const uint8_t* end = bytes + run; bytes != end; bytes += sizeof(Vector)) {
      earlier_sums += sums;
      sums += _mm_sad_epu8(load(bytes), Vector{});
      weighted = _mm_add_epi32(
          weighted, _mm_madd_epi16(_mm_maddubs_epi16(load(bytes), weights), _mm_set1_epi16(1)));
    }
    const Vector total = earlier_sums * int64_t{sizeof(Vector)} + (weighted & UINT32_MAX) +
                         _mm_srli_epi64(weighted, 32);
    second = (second + first * run + total[0] + total[1]) % kModulus;
    first = (first + sums[0] + sums[1]) % kModulus;
    count -= run;
  }
  for (const uint8_t byte : std::span{bytes, static_cast<size_t>(count)}) second += first += byte;
  return done(second % kModulus << 16 | first % kModulus);
}

LeafResult adler32_of_array(uint32_t checksum, Ref array, int32_t start, int32_t count) {
  const auto* bytes = range_of<uint8_t>(array, start, count);
  if (bytes == nullptr) return LeafResult::kDeclined;
  return run(count, [=] { return adler32(checksum, bytes, count); }, array);
}

}  // namespace

LeafTable checksum_intrinsics() {
  const bool can_fold = x64::cpu_features().pclmul;
  using enum Writes;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kAdler32OfArray, adler32_of_array, kNothing},
      {Intrinsic::kCrc32OfByte, crc32_of_byte, kNothing},
      {Intrinsic::kCrc32OfArray, crc32_of_array, kNothing, can_fold},
      {Intrinsic::kCrc32OfMemory, crc32_of_memory, kNothing, can_fold},
      {Intrinsic::kCrc32cOfArray, crc32c_of_array, kNothing, can_fold},
  };
  return kMethods;
}

}  // namespace bromo::codegen
