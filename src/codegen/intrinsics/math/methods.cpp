// The methods of java.lang.Math that are C++ functions.
#include "codegen/intrinsics/intrinsics.h"
#include "codegen/intrinsics/math/functions.h"

namespace bromo::codegen {

LeafTable math_intrinsics() {
  constexpr std::string_view kMath = "java/lang/Math";
  static const LeafMethod kMethods[] = {
      {kMath, "sin", "(D)D", math::sin, Writes::kNothing},
      {kMath, "cos", "(D)D", math::cos, Writes::kNothing},
      {kMath, "tan", "(D)D", math::tan, Writes::kNothing},
      {kMath, "exp", "(D)D", math::exp, Writes::kNothing},
      {kMath, "log", "(D)D", math::log, Writes::kNothing},
      {kMath, "pow", "(DD)D", math::pow, Writes::kNothing},
  };
  return kMethods;
}

}  // namespace bromo::codegen
