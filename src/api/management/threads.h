// Java threads as the management interface sees them.
#pragma once

#include "threads/thread.h"

namespace bromo::management {

// What ThreadMXBean turns on and off.
struct ThreadSwitches {
  bool contention_times = false;
  bool cpu_time = true;
  bool allocated_memory = true;
};

inline ThreadSwitches thread_switches;

// Those that are no Java thread, such as the compilers.
void for_each_internal_thread(Thread& self, FunctionRef<void(const Thread&)> visit);

// The rest is for use inside a ThreadListScope or a WorldStop.

// Live platform threads only.
void for_each_java_thread(FunctionRef<void(Thread&)> visit);
// Null unless it is one of those.
Thread* find_java_thread(int64_t id);

// What a thread waits for, and the java.lang.Thread that holds it. Either may be null.
struct Obstacle {
  Ref lock;
  Ref owner;
};

// The world is stopped.
Obstacle obstacle_of(const Thread& thread);

// Null unless the object is a java.util.concurrent lock that a thread holds alone.
Ref synchronizer_owner(Ref object);

}  // namespace bromo::management
