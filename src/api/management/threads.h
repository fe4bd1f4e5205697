// Java threads as the management interface sees them.
#pragma once

#include <unordered_map>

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

// What a thread waits for, and the java.lang.Thread that holds it. Either may be null. A carrier
// waits for its virtual thread, which is both.
struct Obstacle {
  Ref lock;
  Ref owner;
};

// Lasts no longer than one stop of the world.
class Obstacles {
 public:
  Obstacles();

  Obstacle of(const Thread& thread) const;

 private:
  std::unordered_map<uint32_t, Ref> monitor_owners_;  // By the bits of the object.
};

// The same for one stopped thread. It stops the others one at a time, and only if it must.
Obstacle find_obstacle(Thread& self, const Thread& thread);

}  // namespace bromo::management
