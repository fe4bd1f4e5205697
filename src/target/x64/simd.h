// What target/simd.h needs of x64: the instructions that each width may use, and the operations
// that the language has no word for. The compiler's builtins spare us <immintrin.h>.
//
// AES and carry-less multiplication are allowed at every width, since the compiler never
// chooses them by itself. Their users ask `has_aes` and its kind first.
#pragma once

#include "target/x64/cpu_features.h"

#define BROMO_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define BROMO_BEGIN_TARGET(features) \
  BROMO_PRAGMA(                      \
      clang attribute push(__attribute__((target("aes,pclmul" features))), apply_to = function))
// The tuning of x86-64-v2 would split each unaligned access in two.
#define BROMO_AVX2_FEATURES ",tune=skylake,avx2,bmi,bmi2,fma,lzcnt,vaes,vpclmulqdq"

#if BROMO_SIMD_WIDTH == 64
#define BROMO_BEGIN_WIDE                 \
  BROMO_BEGIN_TARGET(BROMO_AVX2_FEATURES \
                     ",avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,avx512ifma")
#elif BROMO_SIMD_WIDTH == 32
#define BROMO_BEGIN_WIDE BROMO_BEGIN_TARGET(BROMO_AVX2_FEATURES)
#else
#define BROMO_BEGIN_WIDE BROMO_BEGIN_TARGET("")
#endif
#define BROMO_END_WIDE BROMO_PRAGMA(clang attribute pop)

// Returns the result of the builtin whose name ends in the bits of a `V`.
#define BROMO_RETURN_BUILTIN(V, name, ...)          \
  if constexpr (sizeof(V) == 16) {                  \
    return __builtin_ia32_##name##128(__VA_ARGS__); \
  } else if constexpr (sizeof(V) == 32) {           \
    return __builtin_ia32_##name##256(__VA_ARGS__); \
  } else {                                          \
    return __builtin_ia32_##name##512(__VA_ARGS__); \
  }

BROMO_BEGIN_WIDE
namespace bromo::simd {
namespace {

// Whether a rotation can keep its operand.
constexpr bool kHasThreeAddresses = kWidth > 16;

// --- Parts of vectors. Nothing is touched beyond `bytes`, which are fewer than 256.

constexpr bool kHasMasks = kWidth == 64;

// The other lanes are zero.
template <typename V>
V load_by_mask(const void* from, size_t bytes) {
  using Part = Vector<char, sizeof(V)>;
  const auto* source = static_cast<const Part*>(from);
  const uint64_t mask = __builtin_ia32_bzhi_di(UINT64_MAX, bytes);
  if constexpr (sizeof(V) == 16) {
    return __builtin_ia32_loaddquqi128_mask(source, Part{}, mask);
  } else if constexpr (sizeof(V) == 32) {
    return __builtin_ia32_loaddquqi256_mask(source, Part{}, mask);
  } else {
    return __builtin_ia32_loaddquqi512_mask(source, Part{}, mask);
  }
}

template <typename V>
void store_by_mask(void* to, V value, size_t bytes) {
  auto* target = static_cast<Vector<char, sizeof(V)>*>(to);
  const uint64_t mask = __builtin_ia32_bzhi_di(UINT64_MAX, bytes);
  if constexpr (sizeof(V) == 16) {
    __builtin_ia32_storedquqi128_mask(target, value, mask);
  } else if constexpr (sizeof(V) == 32) {
    __builtin_ia32_storedquqi256_mask(target, value, mask);
  } else {
    __builtin_ia32_storedquqi512_mask(target, value, mask);
  }
}

// --- Bytes

// Each index picks a byte from its own 16 of `table`, by its low half; zero if its top bit is set.
template <typename V>
V looked_up(V table, V indices) {
  BROMO_RETURN_BUILTIN(V, pshufb, table, indices)
}

constexpr bool kHasWideTables = kWidth == 64;

// Each index picks a byte from all of `table`, by its low bits.
template <typename V>
V looked_up_wide(V table, V indices) {
  return __builtin_ia32_permvarqi512(table, indices);
}

template <typename V>
V looked_up_wide(V low_table, V high_table, V indices) {
  return __builtin_ia32_vpermi2varqi512(low_table, indices, high_table);
}

// The sum of each eight unsigned bytes.
template <typename V>
Vector<uint64_t, sizeof(V)> sums_of_bytes(V bytes) {
  BROMO_RETURN_BUILTIN(V, psadbw, bytes, V{})
}

// The sum of each two products of an unsigned byte and a signed one. None may overflow.
template <typename V, typename Factors>
Vector<int16_t, sizeof(V)> paired_byte_products(V bytes, Factors factors) {
  BROMO_RETURN_BUILTIN(V, pmaddubsw, bytes, factors)
}

// The sum of each two products of shorts.
template <typename V, typename Factors>
Vector<int32_t, sizeof(V)> paired_short_products(V shorts, Factors factors) {
  BROMO_RETURN_BUILTIN(V, pmaddwd, shorts, factors)
}

// The products of the low halves of 64-bit lanes. Given the builtin, the compiler drops a mask that
// it knows to be idle, and then multiplies whole lanes.
template <typename V>
V product_of_low_halves(V left, V right) {
  if constexpr (std::is_integral_v<V>) {
    return left * right;
  } else if constexpr (kWidth == 16) {
    asm("pmuludq %1, %0" : "+x"(left) : "x"(right));
    return left;
  } else {
    asm("vpmuludq %2, %1, %0" : "=v"(left) : "v"(left), "v"(right));
    return left;
  }
}

// --- Products of the low 52 bits of each lane. Their low or high 52 bits are added to `sums`.

constexpr bool kHasDigitProducts = kWidth == 64;

template <typename V>
V plus_low_digit(V sums, V left, V right) {
  return __builtin_ia32_vpmadd52luq512(sums, left, right);
}

template <typename V>
V plus_high_digit(V sums, V left, V right) {
  return __builtin_ia32_vpmadd52huq512(sums, left, right);
}

// --- Cryptography, on each 16 bytes

inline bool has_aes() { return kWidth == 16 ? x64::cpu_features().aes : x64::cpu_features().vaes; }
inline bool has_carryless_products() {
  return kWidth == 16 ? x64::cpu_features().pclmul : x64::cpu_features().vpclmulqdq;
}

enum class Direction : bool { kEncrypt, kDecrypt };

// A round of AES, or of its equivalent inverse, that ends by adding `key`.
template <Direction kDirection, typename V>
V aes_round(V blocks, V key) {
  if constexpr (kDirection == Direction::kEncrypt) {
    BROMO_RETURN_BUILTIN(V, aesenc, blocks, key)
  } else {
    BROMO_RETURN_BUILTIN(V, aesdec, blocks, key)
  }
}

template <Direction kDirection, typename V>
V last_aes_round(V blocks, V key) {
  if constexpr (kDirection == Direction::kEncrypt) {
    BROMO_RETURN_BUILTIN(V, aesenclast, blocks, key)
  } else {
    BROMO_RETURN_BUILTIN(V, aesdeclast, blocks, key)
  }
}

// Of the low words if `kWord` is 0, and of the high words if it is 1.
template <int kWord, typename V>
V carryless_product(V left, V right) {
  BROMO_RETURN_BUILTIN(V, pclmulqdq, left, right, kWord * 0x11)
}

// --- CRCs: Castagnoli's, and that of IEEE 802.3 where `kHasIeeeCrc`

constexpr bool kHasIeeeCrc = false;
inline bool has_crc() { return has_carryless_products(); }

template <bool kIsIeee>
uint32_t add_to_crc(uint32_t crc, uint8_t byte) {
  return __builtin_ia32_crc32qi(crc, byte);
}
template <bool kIsIeee>
uint32_t add_to_crc(uint32_t crc, uint64_t word) {
  return __builtin_ia32_crc32di(crc, word);
}

}  // namespace
}  // namespace bromo::simd
BROMO_END_WIDE
