// What a Java thread is doing at one moment, for thread dumps.
#pragma once

#include <string>
#include <vector>

#include "runtime/java_threads.h"
#include "runtime/stack_trace.h"

namespace bromo::runtime {

struct ThreadSnapshot {
  // In the order of jdk.internal.vm.ThreadSnapshot's own enumeration.
  enum class Blocking : int32_t { kParked, kEntering, kWaiting };

  struct Lock {
    Handle object;
    int32_t depth;  // An index into `stack`; -1 if JNI took it.
  };

  Handle java_thread;
  std::string name;
  JavaThreadStatus status = JavaThreadStatus::kNew;
  std::vector<TraceEntry> stack;
  std::vector<Lock> locks;  // Newest first.
  Handle blocker;           // Null unless it is blocked on an object.
  Blocking blocking = Blocking::kParked;
};

// `target` has a Java thread, and is the caller or is stopped. The handles are `thread`'s. It
// reaches no safepoint.
ThreadSnapshot take_snapshot(Thread& thread, const Thread& target);

}  // namespace bromo::runtime
