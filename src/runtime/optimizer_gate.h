// Keeps the optimizer from running while a tool changes what it may assume.
#pragma once

#include <pthread.h>

#include "threads/thread.h"

namespace bromo::runtime {

// A readers-writer lock: compilations share the gate, and a change holds it alone. Waiting for it
// blocks the thread.
class OptimizerGate : Immovable {
 public:
  enum class Purpose : uint8_t { kCompile, kChange };

  OptimizerGate(Thread& thread, Purpose purpose) {
    const BlockedScope blocked{thread};
    (purpose == Purpose::kCompile ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&lock_);
  }
  // A tag: takes the gate for a compilation only if that needs no waiting.
  struct IfOpen {};
  explicit OptimizerGate(IfOpen /*tag*/) : is_held_{pthread_rwlock_tryrdlock(&lock_) == 0} {}
  ~OptimizerGate() {
    if (is_held_) pthread_rwlock_unlock(&lock_);
  }

  bool is_held() const { return is_held_; }

 private:
  static inline pthread_rwlock_t lock_ = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  bool is_held_ = true;
};

}  // namespace bromo::runtime
