#pragma once

#include "base/mutex.h"
#include "threads/thread.h"

namespace bromo {

// Holds a mutex whose holder may reach a safepoint. Waiting for it blocks the thread, so objects
// may move. A stopped thread can hold such a mutex: nothing that runs inside a stop may take it.
class BlockingLock : Immovable {
 public:
  BlockingLock(Thread& thread, Mutex& mutex) : thread_{thread}, mutex_{mutex} {
    if (mutex_.try_lock()) return;
    const BlockedScope blocked{thread_};
    mutex_.lock();
  }
  ~BlockingLock() { mutex_.unlock(); }

  void wait(ConditionVariable& condition) const {
    const BlockedScope blocked{thread_};
    condition.wait(mutex_);
  }

 private:
  Thread& thread_;
  Mutex& mutex_;
};

}  // namespace bromo
