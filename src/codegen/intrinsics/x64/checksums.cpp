// CRC-32, CRC-32C and Adler-32. For the first two, carry-less multiplication folds the message into
// 16 bytes that have the same remainder.
#include <wmmintrin.h>

#include <algorithm>

#include "codegen/intrinsics/crc_polynomials.h"
#include "codegen/intrinsics/kernels.h"
#include "codegen/intrinsics/x64/vectors.h"
#include "target/x64/cpu_features.h"

namespace bromo::codegen::kernels {
namespace {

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
    for (const uint8_t byte : std::span{bytes, count}) {
      crc = kPolynomial == kCastagnoli ? _mm_crc32_u8(crc, byte) : add_to_crc32(crc, byte);
    }
    return crc;
  }

 private:
  // What has the same remainder `kBytes` further on. A product of reflected operands, one of which
  // fills only the low half of its word, is too high by 33 degrees.
  template <size_t kBytes>
  [[gnu::target("pclmul")]] static Vector advanced(Vector value) {
    constexpr uint32_t kOne = 1U << 31;
    constexpr uint32_t kForEarlierHalf = times_x(kPolynomial, kOne, 8 * kBytes + 64 - 33);
    constexpr uint32_t kForLaterHalf = times_x(kPolynomial, kOne, 8 * kBytes - 33);
    const Vector factors = _mm_set_epi64x(kForLaterHalf, kForEarlierHalf);
    return _mm_clmulepi64_si128(value, factors, 0x00) ^ _mm_clmulepi64_si128(value, factors, 0x11);
  }
};

}  // namespace

bool can_crc() { return x64::cpu_features().pclmul; }

uint32_t crc32(uint32_t crc, const uint8_t* bytes, size_t count) {
  return Crc<kIeee>::update(crc, bytes, count);
}

uint32_t crc32c(uint32_t crc, const uint8_t* bytes, size_t count) {
  return Crc<kCastagnoli>::update(crc, bytes, count);
}

// RFC 1950. Each byte adds itself to the second sum once for each byte from it to the end.
uint32_t adler32(uint32_t checksum, const uint8_t* bytes, int32_t count) {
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
  return static_cast<uint32_t>(second % kModulus << 16 | first % kModulus);
}

}  // namespace bromo::codegen::kernels
