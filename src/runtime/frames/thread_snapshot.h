// What a Java thread is doing at one moment, for thread dumps.
#pragma once

#include <string>
#include <vector>

#include "runtime/frames/stack_trace.h"
#include "runtime/threads/java_threads.h"

namespace bromo::runtime {

struct ThreadSnapshot {
  // In the order of jdk.internal.vm.ThreadSnapshot's own enumeration.
  enum class Blocking : int32_t { kParked, kEntering, kWaiting };

  struct Lock {
    Handle object;  // Null if the object is scalar-replaced.
    int32_t depth;  // An index into `stack`; -1 for a JNI lock.
  };

  Handle java_thread;
  Handle carrier;  // Only for a mounted virtual thread.
  std::string name;
  JavaThreadStatus status = JavaThreadStatus::kNew;
  std::vector<TraceEntry> stack;
  std::vector<Lock> locks;
  Handle blocker;        // Null unless the thread is blocked on an object.
  Handle blocker_owner;  // The owner of the synchronizer that the thread is parked on.
  Blocking blocking = Blocking::kParked;
};

// `target` is the Java thread's stack, as `visit_stack_of` shows it. The handles belong to the
// thread of `scope`.
ThreadSnapshot take_snapshot(const NoSafepoint& scope, Ref java_thread, const ThreadRecord& target);

// Returns the thread that holds a java.util.concurrent lock exclusively. Null if there is none, or
// the object is no such lock.
Ref synchronizer_owner(Ref object);

}  // namespace bromo::runtime
