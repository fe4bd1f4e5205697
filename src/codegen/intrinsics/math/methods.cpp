// The methods of java.lang.Math that are C++ functions.
#include "codegen/intrinsics/intrinsics.h"
#include "codegen/intrinsics/math/functions.h"

namespace bromo::codegen {

LeafTable math_intrinsics() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kSin, math::sin, Writes::kNothing},
      {Intrinsic::kCos, math::cos, Writes::kNothing},
      {Intrinsic::kTan, math::tan, Writes::kNothing},
      {Intrinsic::kExp, math::exp, Writes::kNothing},
      {Intrinsic::kLog, math::log, Writes::kNothing},
      {Intrinsic::kLog10, math::log10, Writes::kNothing},
      {Intrinsic::kPow, math::pow, Writes::kNothing},
      {Intrinsic::kCbrt, math::cbrt, Writes::kNothing},
  };
  return kMethods;
}

}  // namespace bromo::codegen
