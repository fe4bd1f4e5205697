#include "heap/policy/promoted_owners.h"

#include <algorithm>

namespace bromo::heap {

// If few owners have died, the program is just growing, so the threshold grows with their number.
void PromotedOwners::marking_ended(size_t dead_owners) {
  if (dead_owners * 4 < count_) {
    threshold_ += count_;
  } else {
    threshold_ = std::max(kLeastThreshold, threshold_ / 2);
  }
  count_ = 0;
}

}  // namespace bromo::heap
