#include "codegen/sequences/float_remainder.h"

#include <bit>
#include <cmath>
#include <cstdint>

namespace bromo::codegen {

// A remainder is exact, so it does not matter in which precision it is found.
float remainder_of_floats(float dividend, float divisor) {
  return static_cast<float>(remainder_of_doubles(dividend, divisor));
}

// fmod works a bit at a time. Where the exponents are near, one division of the significands does.
double remainder_of_doubles(double dividend, double divisor) {
  constexpr int kFractionBits = 52;
  constexpr int64_t kExponentOfNaN = 0x7FF;
  constexpr uint64_t kOne = uint64_t{1} << kFractionBits;
  if (std::fabs(dividend) < std::fabs(divisor)) return dividend;
  const auto exponent = [](double value) {
    return std::bit_cast<int64_t>(value) >> kFractionBits & kExponentOfNaN;
  };
  const auto significand = [](double value) {
    return std::bit_cast<uint64_t>(value) % kOne + kOne;
  };
  const int64_t distance = exponent(dividend) - exponent(divisor);
  if (distance < 0 || distance >= 64 || exponent(divisor) <= kFractionBits ||
      exponent(dividend) == kExponentOfNaN) {
    return std::fmod(dividend, divisor);
  }
  const auto ulps =
      static_cast<int64_t>((__uint128_t{significand(dividend)} << distance) % significand(divisor));
  const auto ulp = std::bit_cast<double>((exponent(divisor) - kFractionBits) << kFractionBits);
  return std::copysign(static_cast<double>(ulps) * ulp, dividend);
}

}  // namespace bromo::codegen
