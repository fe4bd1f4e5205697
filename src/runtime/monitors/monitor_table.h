// The side table of the threads that wait for a monitor, or on it. Private to the monitors.
#pragma once

#include "threads/thread.h"

namespace bromo::runtime {

// A node of a wait queue. It lies on the waiting thread's stack; or, for an unmounted virtual
// thread, is part of an UnmountedWaiter.
struct Waiter {
  enum class State : uint8_t { kWaiting, kEntering, kWoken };

  Thread* thread;  // Null for an unmounted virtual thread.
  State state;
  // Set when the waiter is woken: other threads still want to enter, and this one must see that
  // they are woken in turn.
  bool has_successors = false;
  Ref* virtual_thread = nullptr;  // A root, for an unmounted virtual thread.
  Waiter* previous = nullptr;
  Waiter* next = nullptr;
};

// The waiters of one object, locked for as long as the MonitorQueues lasts. Each operation takes
// constant time.
class MonitorQueues : Immovable {
 public:
  // A waiter's state and thread say which queue it is in.
  enum class Kind : uint8_t { kWaitSet, kEntry, kUnmountedEntry };

  explicit MonitorQueues(Ref object);
  ~MonitorQueues();

  void append(Waiter& waiter);
  void remove(Waiter& waiter);
  // Removes and returns the queue's oldest waiter, or null if the queue is empty.
  Waiter* take_first(Kind kind);
  bool has_entering() const;

 private:
  struct Record;
  struct Shard;

  Ref object_;
  uint32_t hash_;
  Shard& shard_;
  Record* record_ = nullptr;  // Null if the object has no record in the table.
};

}  // namespace bromo::runtime
