// What target/simd.h needs of AArch64, whose one width is 16 bytes. target/x64/simd.h describes the
// operations.
//
// The compiler never chooses the instructions for AES or CRCs by itself, so they are allowed
// everywhere. Their users ask `has_aes` and its kind first.
#pragma once

#include <arm_acle.h>
#include <arm_neon.h>

#include "target/arm64/cpu_features.h"

#define BROMO_BEGIN_WIDE \
  _Pragma("clang attribute push(__attribute__((target(\"aes,crc\"))), apply_to = function)")
#define BROMO_END_WIDE _Pragma("clang attribute pop")

BROMO_BEGIN_WIDE
namespace bromo::simd {
namespace {

static_assert(kWidth == 16);

constexpr bool kHasMasks = false;
constexpr bool kHasWideTables = false;
constexpr bool kHasDigitProducts = false;
constexpr bool kHasThreeAddresses = true;

// --- Bytes

template <typename V>
V looked_up(V table, V indices) {
  return vqtbl1q_u8(table, indices & 0x8F);
}

template <typename V>
Longs sums_of_bytes(V bytes) {
  return vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(bytes)));
}

template <typename V, typename Factors>
Vector<int16_t> paired_byte_products(V bytes, Factors factors) {
  const auto pairs = reinterpret_cast<Shorts>(bytes);
  const int16x8_t even_factors = vshrq_n_s16(vshlq_n_s16(factors, 8), 8);
  const int16x8_t odd_factors = vshrq_n_s16(factors, 8);
  return vmlaq_s16(vmulq_s16(pairs & 0xFF, even_factors), pairs >> 8, odd_factors);
}

template <typename V, typename Factors>
Vector<int32_t> paired_short_products(V shorts, Factors factors) {
  return vpaddq_s32(vmull_s16(vget_low_s16(shorts), vget_low_s16(factors)),
                    vmull_high_s16(shorts, factors));
}

template <typename V>
V product_of_low_halves(V left, V right) {
  if constexpr (std::is_integral_v<V>) {
    return left * right;
  } else {
    return vmull_u32(vmovn_u64(left), vmovn_u64(right));
  }
}

// --- Cryptography

inline bool has_aes() { return arm64::cpu_features().aes; }
inline bool has_carryless_products() { return arm64::cpu_features().pmull; }

enum class Direction : bool { kEncrypt, kDecrypt };

// The instructions begin by adding a key, so that one is zero.
template <Direction kDirection, typename V>
V last_aes_round(V blocks, V key) {
  const uint8x16_t zero{};
  return veorq_u8(
      kDirection == Direction::kEncrypt ? vaeseq_u8(blocks, zero) : vaesdq_u8(blocks, zero), key);
}

template <Direction kDirection, typename V>
V aes_round(V blocks, V key) {
  const V substituted = last_aes_round<kDirection>(blocks, V{});
  return veorq_u8(
      kDirection == Direction::kEncrypt ? vaesmcq_u8(substituted) : vaesimcq_u8(substituted), key);
}

template <int kWord, typename V>
V carryless_product(V left, V right) {
  return vreinterpretq_u64_p128(vmull_p64(left[kWord], right[kWord]));
}

// --- CRCs

constexpr bool kHasIeeeCrc = true;
inline bool has_crc() { return arm64::cpu_features().crc32; }

template <bool kIsIeee>
uint32_t add_to_crc(uint32_t crc, uint8_t byte) {
  return kIsIeee ? __crc32b(crc, byte) : __crc32cb(crc, byte);
}
template <bool kIsIeee>
uint32_t add_to_crc(uint32_t crc, uint64_t word) {
  return kIsIeee ? __crc32d(crc, word) : __crc32cd(crc, word);
}

}  // namespace
}  // namespace bromo::simd
BROMO_END_WIDE
