#include "codegen/float_remainder.h"

#include <cmath>
#include <cstdint>

namespace bromo::codegen {

// A remainder is exact, so it does not matter in which precision it is found.
float remainder_of_floats(float dividend, float divisor) {
  return static_cast<float>(remainder_of_doubles(dividend, divisor));
}

// Languages whose only numbers are doubles divide whole ones, and fmod works a bit at a time.
double remainder_of_doubles(double dividend, double divisor) {
  if (std::fabs(dividend) < 0x1p62 && std::fabs(divisor) < 0x1p62) {
    const auto left = static_cast<int64_t>(dividend);
    const auto right = static_cast<int64_t>(divisor);
    if (right != 0 && static_cast<double>(left) == dividend &&
        static_cast<double>(right) == divisor) {
      return std::copysign(static_cast<double>(left % right), dividend);
    }
  }
  return std::fmod(dividend, divisor);
}

}  // namespace bromo::codegen
