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

// Cached code can call only into the VM itself.
template <double (*kFunction)(double)>
LeafMethod unary(std::string_view name) {
  return {"java/lang/Math", name, "(D)D", +[](double value) { return kFunction(value); },
          Writes::kNothing};
}

}  // namespace

LeafTable math_intrinsics() {
  static const LeafMethod kMethods[] = {
      unary<::sin>("sin"), unary<::cos>("cos"),
      unary<::tan>("tan"), unary<::exp>("exp"),
      unary<::log>("log"), {"java/lang/Math", "pow", "(DD)D", power, Writes::kNothing},
  };
  return kMethods;
}

}  // namespace bromo::codegen
