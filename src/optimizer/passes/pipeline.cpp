// The order of the passes.
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {

#define BROMO_PASS(function) \
  Pass { #function, function }

std::span<const Pass> pipeline() {
  static constexpr Pass kPasses[] = {
      BROMO_PASS(remove_dead_code), BROMO_PASS(simplify_control_flow),
      BROMO_PASS(simplify),         BROMO_PASS(lower),
      BROMO_PASS(remove_dead_code), BROMO_PASS(simplify_control_flow),
      BROMO_PASS(elide_barriers),
  };
  return kPasses;
}

}  // namespace bromo::optimizer
