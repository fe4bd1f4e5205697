// A collection is a sequence of short steps that any running thread may take.
//
// No step reaches a safepoint. So whoever stops the world finds no step half done, and may take the
// next ones itself; and a phase that changes only in a pause is the same all through a step.
#pragma once

#include "base/atomic.h"
#include "base/os/os.h"
#include "layout/frames/thread_record.h"

namespace bromo::heap {

enum class Progress : uint8_t {
  kMade,        // There is more to do.
  kTaken,       // Other threads are doing all that there is.
  kNeedsPause,  // The phase has no more work, and only a pause can end it.
  kDone,
};

// One thread's turn at collecting. A step does some work even if the slice is already over.
struct TimeSlice {
  const ThreadRecord* thread = nullptr;  // Null if the thread has stopped the world.
  int64_t deadline = os::kNoDeadline;
  uint32_t workers = 1;  // How many threads a trace may use.

  bool is_in_pause() const { return thread == nullptr; }
  bool is_alone() const { return is_in_pause() && workers == 1; }
  bool is_over() const {
    return (thread != nullptr && load_relaxed(thread->poll_word) == kPollArmed) ||
           (deadline != os::kNoDeadline && os::monotonic_nanos() >= deadline);
  }
};

}  // namespace bromo::heap
