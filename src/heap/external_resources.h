// When to look for dead objects that own something outside the heap: memory, a file or a socket.
//
// Such an owner is small, so the old generation hardly grows while what they hold piles up. Two
// signs start an old cycle instead: many owners have been promoted, or the rest of the process has
// grown. The second also serves a program that allocates too little to cause any collection.
#pragma once

#include "threads/thread.h"

namespace bromo::heap {

// An owner is counted by its phantom or final Reference. The events are told in pauses or in solo
// steps.
class PromotedOwners {
 public:
  constexpr PromotedOwners() = default;

  void add(size_t count) { count_ += count; }
  void marking_ended(size_t dead_owners);
  bool want_old_cycle() const;

 private:
  static constexpr size_t kLeastThreshold = 256;

  size_t count_ = 0;  // Since the last marking.
  size_t threshold_ = kLeastThreshold;
};

extern PromotedOwners promoted_owners;

// For the background thread.
class NativeGrowth {
 public:
  // Returns when the next check is due. It may reach a safepoint.
  int64_t check_if_due(Thread& thread);

 private:
  size_t baseline_bytes_ = 0;  // What the process needed outside the heap after the last cycle.
  size_t last_bytes_ = 0;
  uint64_t awaited_cycle_ = 0;  // 0 unless one has been asked for.
  bool are_cleaners_running_ = false;
  int64_t next_check_ = 0;
};

}  // namespace bromo::heap
