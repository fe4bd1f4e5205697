// Java threads as the management interface sees them.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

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
// The same for many ids, in one pass.
std::vector<const Thread*> find_java_threads(std::span<const int64_t> ids);

// What a thread waits for, and the java.lang.Thread that holds it. Either may be null.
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

}  // namespace bromo::management
