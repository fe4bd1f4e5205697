// The order of the passes.
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {

void clean_up(Graph& graph) {
  simplify(graph);
  remove_dead_code(graph);
  simplify_control_flow(graph);
}

#define BROMO_PASS(function) \
  Pass { #function, function }

std::span<const Pass> pipeline() {
  // clang-format off
  static constexpr Pass kPasses[] = {
      BROMO_PASS(remove_dead_code),
      BROMO_PASS(simplify_control_flow),
      BROMO_PASS(simplify),
      BROMO_PASS(remove_dead_code),
      BROMO_PASS(peel_short_loops),
      BROMO_PASS(duplicate_tails),
      BROMO_PASS(replace_allocations),
      BROMO_PASS(coarsen_locks),
      BROMO_PASS(hoist_from_loops),
      BROMO_PASS(remove_empty_loops),
      BROMO_PASS(unswitch_loops),
      BROMO_PASS(remove_polls),
      BROMO_PASS(unroll_branching_loops),
      BROMO_PASS(vectorize_loops),
      BROMO_PASS(unroll_loops),
      BROMO_PASS(expand_boxes),
      BROMO_PASS(lower),
      BROMO_PASS(remove_dead_code),
      BROMO_PASS(simplify_control_flow),
      BROMO_PASS(sink_values),
      BROMO_PASS(derive_addresses),
      BROMO_PASS(elide_barriers),
  };
  // clang-format on
  return kPasses;
}

}  // namespace bromo::optimizer
