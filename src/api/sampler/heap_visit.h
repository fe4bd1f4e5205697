#pragma once

#include "heap/evacuation/copier.h"
#include "threads/safepoint.h"

namespace bromo::sampler {

// Lets a signal handler read the heap. Its thread counts as running, as in Thread::start_running,
// so no pause begins meanwhile. It cannot wait for one that has begun.
class HeapVisit : Immovable {
 public:
  explicit HeapVisit(Thread& self)
      : self_{self},
        state_{atomic_exchange(self.state, ThreadState::kRunning)},
        is_allowed_{load_acquire(self.stop_requested) == 0 && !world_is_stopped()} {}
  ~HeapVisit() { store_release(self_.state, state_); }

  // In place of the load barrier, which may allocate. Null if the heap cannot be read.
  Ref resolve(Ref reference) const {
    return is_allowed_ && !reference.is_null() ? newest_copy(reference) : Ref{};
  }

  static Ref newest_copy(Ref reference) {
    const Ref copy = heap::survivor_of(reference);
    return copy.is_null() ? reference : copy;
  }

 private:
  Thread& self_;
  ThreadState state_;
  bool is_allowed_;
};

}  // namespace bromo::sampler
