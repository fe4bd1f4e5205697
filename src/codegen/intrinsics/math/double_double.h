// Numbers of about 106 bits, as the unevaluated sum of two doubles (Dekker, 1971). Nothing here
// uses a fused multiply-add, so every processor gives the same bits.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

namespace bromo::math {

struct DoubleDouble {
  double high = 0;
  double low = 0;

  constexpr double rounded() const { return high + low; }
};

// `value` with only its leading `bits` significant bits.
constexpr double leading_bits(double value, int bits) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) & (~uint64_t{0} << (53 - bits)));
}

// The product of two high parts of this size is exact.
inline constexpr int kHalfBits = 26;

// The same number, with a high part that short.
constexpr DoubleDouble split(DoubleDouble value, int bits = kHalfBits) {
  const double high = leading_bits(value.high, bits);
  return {high, (value.high - high) + value.low};
}

// Exact, if `larger` is 0 or has an exponent no smaller than that of `smaller`.
constexpr DoubleDouble ordered_sum(double larger, double smaller) {
  const double sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

constexpr DoubleDouble exact_sum(double a, double b) {
  const double sum = a + b;
  const double part_of_b = sum - a;
  return {sum, (a - (sum - part_of_b)) + (b - part_of_b)};
}

constexpr DoubleDouble exact_product(double a, double b) {
  // Veltkamp's split rounds, so that both halves fit in 26 bits.
  const auto halves = [](double value) {
    const double spread = value * (0x1p27 + 1);
    const double high = spread - (spread - value);
    return DoubleDouble{high, value - high};
  };
  const DoubleDouble x = halves(a);
  const DoubleDouble y = halves(b);
  const double product = a * b;
  return {product, ((x.high * y.high - product) + x.high * y.low + x.low * y.high) + x.low * y.low};
}

// The operands of these are normalized, as their results are: `low` is at most half an ulp of
// `high`.

constexpr DoubleDouble operator-(DoubleDouble a) { return {-a.high, -a.low}; }

constexpr DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble sum = exact_sum(a.high, b.high);
  return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

constexpr DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble product = exact_product(a.high, b.high);
  return ordered_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

constexpr DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
  const double quotient = a.high / b.high;
  const DoubleDouble covered = exact_product(quotient, b.high);
  const double remainder = ((a.high - covered.high) - covered.low) + (a.low - quotient * b.low);
  return ordered_sum(quotient, remainder / b.high);
}

// The integer nearest to a value below 2^31, in both forms.
struct NearestInteger {
  explicit constexpr NearestInteger(double value) {
    constexpr double kRounder = 0x1.8p52;  // A sum with this has no fraction left.
    const double shifted = value + kRounder;
    as_double = shifted - kRounder;
    as_int = static_cast<int32_t>(std::bit_cast<uint64_t>(shifted));
  }

  double as_double;
  int32_t as_int;
};

// Each entry is a constant expression of its own, which keeps it under the compiler's step limit.
template <auto kCompute, size_t kIndex>
inline constexpr auto kTableEntry = kCompute(kIndex);

template <auto kCompute, size_t kSize>
constexpr auto tabulate() {
  return []<size_t... kIndices>(std::index_sequence<kIndices...>) {
    return std::array<decltype(kCompute(0)), kSize>{kTableEntry<kCompute, kIndices>...};
  }(std::make_index_sequence<kSize>{});
}

}  // namespace bromo::math
