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
    Handle object;  // Null if the optimizer has removed it.
    int32_t depth;  // An index into `stack`; -1 if JNI took it.
  };

  Handle java_thread;
  Handle carrier;  // Of a mounted virtual thread.
  std::string name;
  JavaThreadStatus status = JavaThreadStatus::kNew;
  std::vector<TraceEntry> stack;
  std::vector<Lock> locks;
  Handle blocker;        // Null unless it is blocked on an object.
  Handle blocker_owner;  // Of a synchronizer on which it is parked.
  Blocking blocking = Blocking::kParked;
};

// `target` is the Java thread's stack, as `visit_stack_of` shows it. The handles are `thread`'s. It
// reaches no safepoint.
ThreadSnapshot take_snapshot(const NoSafepoint& scope, Ref java_thread, const ThreadRecord& target);

// Null unless the object is a java.util.concurrent lock that a thread holds alone.
Ref synchronizer_owner(Ref object);

}  // namespace bromo::runtime
