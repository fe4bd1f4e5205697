// Starts an old cycle when the process has grown outside the heap, since dead objects may own that
// memory. Unlike promoted_owners.h, this also serves a program that allocates too little to cause
// any collection.
#pragma once

#include "threads/thread.h"

namespace bromo::heap {

// Only the background thread uses this class.
class NativeGrowth {
 public:
  // Returns when the next check is due. May reach a safepoint.
  int64_t check_if_due(Thread& thread);

 private:
  size_t baseline_bytes_ = 0;  // What the process needed outside the heap after the last cycle.
  size_t last_bytes_ = 0;
  uint64_t awaited_cycle_ = 0;     // 0 unless a cycle has been requested.
  uint64_t full_collections_ = 0;  // Until the last check.
  bool are_cleaners_running_ = false;
  int64_t next_check_ = 0;
};

}  // namespace bromo::heap
