// Counts the promoted objects that own something outside the heap: memory, a file or a socket.
//
// Such an owner is small, so the old generation hardly grows while what dead owners hold piles up.
// The number of promoted owners starts an old cycle instead.
#pragma once

#include <cstddef>

namespace bromo::heap {

// An owner is counted by its phantom or final Reference. The methods are called in pauses, or in
// steps that only one thread takes at a time.
class PromotedOwners {
 public:
  constexpr PromotedOwners() = default;

  void add(size_t count) { count_ += count; }
  void marking_ended(size_t dead_owners);
  bool are_many() const { return count_ >= threshold_; }

 private:
  static constexpr size_t kLeastThreshold = 256;

  size_t count_ = 0;  // Since the last marking.
  size_t threshold_ = kLeastThreshold;
};

}  // namespace bromo::heap
