// The young collection: one depth-first pass that copies what is reachable out of eden and the
// survivor regions.
#pragma once

#include "base/units.h"

namespace bromo::heap {

inline constexpr uint32_t kMaxAge = 15;

struct YoungPlan {
  uint32_t tenuring_age;    // An object that has survived this often is promoted.
  size_t survivor_regions;  // So is any that does not fit in this many.
};

struct YoungOutcome {
  size_t survivor_bytes[kMaxAge + 1];  // By their new age.
  size_t promoted_bytes;
  bool ran_out_of_space;  // Some objects stayed where they were, and their regions became old.
};

// The world is stopped, and the threads' buffers are retired.
YoungOutcome collect_young(const YoungPlan& plan);

// The partly filled regions that promotion would go on with no longer exist.
void forget_promotion_regions();

}  // namespace bromo::heap
