// The elementary functions of java.lang.Math that the C library has within the ulp that Java
// allows.
#include <cmath>

#include "codegen/intrinsics/intrinsics.h"

namespace bromo::codegen {
namespace {

// C gives 1 for these powers of 1 and -1.
double power(double base, double exponent) {
  if (exponent == 2) return base * base;
  return std::fabs(base) == 1 && !std::isfinite(exponent) ? NAN : ::pow(base, exponent);
}

LeafMethod unary(std::string_view name, double (*function)(double)) {
  return {"java/lang/Math", name, "(D)D", function, Writes::kNothing};
}

}  // namespace

LeafTable math_intrinsics() {
  static const LeafMethod kMethods[] = {
      unary("sin", ::sin), unary("cos", ::cos),
      unary("tan", ::tan), unary("exp", ::exp),
      unary("log", ::log), {"java/lang/Math", "pow", "(DD)D", power, Writes::kNothing},
  };
  return kMethods;
}

}  // namespace bromo::codegen
