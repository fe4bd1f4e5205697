// What one attempt to build a graph goes by, and what it finds out for the next attempt.
#pragma once

#include <optional>

#include "layout/code/code.h"

namespace bromo::optimizer {

struct Plan {
  Tier tier = Tier::kStandard;

  // --- Not for the standard tier

  // How often a site must have run in its context, before what it has not done there is ruled out.
  uint64_t least_evidence = 0;
  // What a call must gain for each byte that it adds, in calls for each entry of the graph.
  float least_benefit = 0;
  // Whether a graph that outgrows the budget is dropped, for an attempt that asks for more benefit.
  bool may_start_again = false;
};

struct Findings {
  const char* bailout_reason = nullptr;  // Why the method cannot be optimized, or null.
  std::optional<float> better_benefit;   // The graph was dropped; try this as `least_benefit`.
  float unprofiled_share = 0;            // See ContextIndex::unknown_share.
};

}  // namespace bromo::optimizer
