// The side table of the threads that wait for a monitor, or on it. Private to monitors.cpp.
#pragma once

#include "base/mutex.h"
#include "threads/thread.h"

namespace bromo::runtime {

// Lives on the waiting thread's stack. Its object is the thread's `awaited_object`.
struct Waiter {
  enum class State : uint8_t { kWaiting, kEntering, kWoken };

  Thread* thread;
  State state;
  // Set when it is woken: others still want to enter, and it must see that they are woken in turn.
  bool leaves_others = false;
  Waiter* next = nullptr;
};

// The waiters of one object, oldest first, locked for as long as this lasts.
class WaitQueue : Immovable {
 public:
  explicit WaitQueue(Ref object);
  ~WaitQueue();

  void append(Waiter& waiter);
  void remove(Waiter& waiter);
  // The first in that state from the start, or after `previous`; else null.
  Waiter* find(Waiter::State state, const Waiter* previous = nullptr) const;

 private:
  struct Bucket;

  Ref object_;
  Bucket& bucket_;
};

}  // namespace bromo::runtime
