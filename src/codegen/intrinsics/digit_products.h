// Products of large numbers in digits of 52 bits, one in each lane, where `kHasDigitProducts`.
//
// A magnitude is Java's: ints, the most significant first. A column is a sum of digits that has yet
// to be carried.
#pragma once

#include <span>

#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;

constexpr size_t kDigitBits = 52;
constexpr uint64_t kDigitMask = (uint64_t{1} << kDigitBits) - 1;
constexpr size_t kDigitLanes = kLanesOf<Longs>;
constexpr size_t kIntsInVector = 13;

constexpr size_t vectors_for(size_t ints) { return (ints + kIntsInVector - 1) / kIntsInVector; }

// The `index`-th vector of a magnitude's digits, from the least significant. The top of each lane
// is not cleared, since the products ignore it.
template <typename V>
[[gnu::always_inline]] inline V digits_of(std::span<const uint32_t> magnitude, size_t index) {
  const size_t left = magnitude.size() - std::min(magnitude.size(), index * kIntsInVector);
  const size_t count = std::min(left, kIntsInVector);
  const auto ints =
      load_first<Vector<uint8_t, sizeof(V)>>(magnitude.data() + left - count, 4 * count);
  // These places are counted from the end of the ints. One before their start wraps round to a
  // zero.
  const auto places = generated<decltype(+ints)>([](size_t i) {
    const size_t byte = i / 8 * kDigitBits / 8 + i % 8;
    return byte % 4 - 4 * (byte / 4 + 1);
  });
  return viewed_as<uint64_t>(looked_up_wide(ints, places + static_cast<uint8_t>(4 * count))) >>
         generated<V>([](size_t lane) { return lane * kDigitBits % 8; });
}

// Carries an even number of columns, and writes the number's little-endian bytes and three more.
inline void pack_columns(const uint64_t* columns, size_t count, void* number) {
  auto* bytes = static_cast<uint8_t*>(number);
  uint64_t carry = 0;
  for (size_t i = 0; i < count; i += 2, bytes += 2 * kDigitBits / 8) {
    const uint64_t low = columns[i] + carry;
    const uint64_t high = columns[i + 1] + (low >> kDigitBits);
    carry = high >> kDigitBits;
    store(bytes, (low & kDigitMask) | high << kDigitBits);
    store(bytes + 8, high >> (64 - kDigitBits));
  }
}

template <typename V>
V shifted_up(V lower, V upper) {
  return shuffled(lower, upper, [](size_t i) { return i + kDigitLanes - 1; });
}

// `digits` has room for two vectors more than both factors take, and `columns` for as many as they
// take. The shorter factor has fewer than 2,048 digits, so no column overflows.
template <typename V>
void multiply_digits(std::span<const uint32_t> left, std::span<const uint32_t> right,
                     uint64_t* digits, uint64_t* columns) {
  const size_t left_vectors = vectors_for(left.size());
  const size_t right_vectors = vectors_for(right.size());
  // The left factor lies between two vectors of zeros.
  uint64_t* left_digits = digits + kDigitLanes;
  uint64_t* right_digits = left_digits + (left_vectors + 1) * kDigitLanes;
  store(digits, V{});
  for (size_t i = 0; i <= left_vectors; ++i)
    store(left_digits + i * kDigitLanes, digits_of<V>(left, i));
  for (size_t i = 0; i < right_vectors; ++i)
    store(right_digits + i * kDigitLanes, digits_of<V>(right, i));
  V earlier_high{};
  for (size_t k = 0; k < left_vectors + right_vectors; ++k) {
    V lows[4] = {};
    V highs[4] = {};
    for (size_t j = k - std::min(k, left_vectors); j < std::min(k + 1, right_vectors); ++j) {
#pragma GCC unroll 8
      for (size_t lane = 0; lane < kDigitLanes; ++lane) {
        const V run = load<V>(left_digits + (k - j) * kDigitLanes - lane);
        const V digit = V{} + right_digits[j * kDigitLanes + lane];
        lows[lane % 4] = plus_low_digit(lows[lane % 4], run, digit);
        highs[lane % 4] = plus_high_digit(highs[lane % 4], run, digit);
      }
    }
    const V high = highs[0] + highs[1] + highs[2] + highs[3];
    store(columns + k * kDigitLanes,
          lows[0] + lows[1] + lows[2] + lows[3] + shifted_up(earlier_high, high));
    earlier_high = high;
  }
}

// Gives the columns of Montgomery's product, divided by 2^32 for each int of the modulus. It is
// below twice that, and `kCount` vectors have room for it. `inverse` is -1 / modulus, modulo a
// digit.
template <typename V, size_t kCount>
[[gnu::noinline]] void montgomery_digits(std::span<const uint32_t> left,
                                         std::span<const uint32_t> right,
                                         std::span<const uint32_t> modulus, uint64_t inverse,
                                         uint64_t* columns) {
  // Each step divides by a whole digit, so the right factor is shifted to make up for the last.
  const size_t steps = (32 * modulus.size() + kDigitBits - 1) / kDigitBits;
  const size_t shift = steps * kDigitBits - 32 * modulus.size();
  V a[kCount];
  V n[kCount];
  V sums[kCount];
  uint64_t b[kCount * kDigitLanes + 1];
  V lower{};
#pragma GCC unroll 10
  for (size_t i = 0; i < kCount; ++i) {
    a[i] = digits_of<V>(left, i);
    n[i] = digits_of<V>(modulus, i);
    const V digits = digits_of<V>(right, i) & kDigitMask;
    store(b + i * kDigitLanes, digits << shift | shifted_up(lower, digits) >> (kDigitBits - shift));
    lower = digits;
  }
  b[kCount * kDigitLanes] = 0;
#pragma GCC unroll 10
  for (size_t i = 0; i < kCount; ++i) sums[i] = plus_low_digit(V{}, a[i], V{} + b[0]);
  for (size_t step = 0; step < steps; ++step) {
    const V multiple = plus_low_digit(V{}, V{} + sums[0][0], V{} + inverse);
#pragma GCC unroll 10
    for (size_t i = 0; i < kCount; ++i) sums[i] = plus_low_digit(sums[i], n[i], multiple);
    const V carry = V{(sums[0] >> kDigitBits)[0]};
#pragma GCC unroll 10
    for (size_t i = 0; i < kCount; ++i) {
      // These terms do not wait for the multiple.
      V next = plus_low_digit(plus_high_digit(V{}, a[i], V{} + b[step]), a[i], V{} + b[step + 1]);
      next = plus_high_digit(next, n[i], multiple);
      if (i == 0) next += carry;
      sums[i] = next + shuffled(sums[i], i + 1 < kCount ? sums[(i + 1) % kCount] : V{},
                                [](size_t lane) { return lane + 1; });
    }
  }
  std::memcpy(columns, sums, sizeof sums);
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE
