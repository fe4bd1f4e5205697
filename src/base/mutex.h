// Locks that know nothing of safepoints. See threads/blocking_mutex.h for a lock whose holder may
// reach one.
#pragma once

#include <pthread.h>

#include <cstdint>

#include "base/units.h"

namespace bromo {

// A leaf lock: its holder reaches no safepoint, so a running thread may simply wait for it.
class Mutex : Immovable {
 public:
  constexpr Mutex() = default;

  void lock() { pthread_mutex_lock(&mutex_); }
  bool try_lock() { return pthread_mutex_trylock(&mutex_) == 0; }
  void unlock() { pthread_mutex_unlock(&mutex_); }

 private:
  friend class ConditionVariable;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

class MutexLock : Immovable {
 public:
  explicit MutexLock(Mutex& mutex) : mutex_{mutex} { mutex_.lock(); }
  ~MutexLock() { mutex_.unlock(); }

 private:
  Mutex& mutex_;
};

// Waits may wake spuriously. An attached thread waits only inside a `BlockedScope`.
class ConditionVariable : Immovable {
 public:
  constexpr ConditionVariable() = default;

  void wait(Mutex& mutex) { pthread_cond_wait(&condition_, &mutex.mutex_); }
  void notify_one() { pthread_cond_signal(&condition_); }
  void notify_all() { pthread_cond_broadcast(&condition_); }

 private:
  pthread_cond_t condition_ = PTHREAD_COND_INITIALIZER;
};

}  // namespace bromo
