// The side table of the threads that wait for a monitor, or on it. Private to the monitors.
#pragma once

#include "threads/thread.h"

namespace bromo::runtime {

// On the waiting thread's stack; or, for an unmounted virtual thread, part of an UnmountedWaiter.
struct Waiter {
  enum class State : uint8_t { kWaiting, kEntering, kWoken };

  Thread* thread;  // Null for an unmounted virtual thread.
  State state;
  // Set when it is woken: others still want to enter, and it must see that they are woken in turn.
  bool has_successors = false;
  Ref* virtual_thread = nullptr;  // A root, if it is unmounted.
  Waiter* previous = nullptr;
  Waiter* next = nullptr;
};

// The waiters of one object, locked for as long as this lasts. Each operation takes constant time.
class MonitorQueues : Immovable {
 public:
  // A waiter's state and thread say which queue it is in.
  enum class Kind : uint8_t { kWaitSet, kEntry, kUnmountedEntry };

  explicit MonitorQueues(Ref object);
  ~MonitorQueues();

  void append(Waiter& waiter);
  void remove(Waiter& waiter);
  // Removes the oldest in the queue; null if it is empty.
  Waiter* take_first(Kind kind);
  bool has_entering() const;

 private:
  struct Record;
  struct Shard;

  Ref object_;
  uint32_t hash_;
  Shard& shard_;
  Record* record_ = nullptr;  // Null if there is none.
};

}  // namespace bromo::runtime
