#include "heap/policy/promoted_owners.h"

#include <algorithm>

namespace bromo::heap {

// Owners that live on are a program that grows, so the wait grows with their number.
void PromotedOwners::marking_ended(size_t dead_owners) {
  if (dead_owners * 4 < count_) {
    threshold_ += count_;
  } else {
    threshold_ = std::max(kLeastThreshold, threshold_ / 2);
  }
  count_ = 0;
}

}  // namespace bromo::heap
