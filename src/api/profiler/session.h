// One run of the sampling profiler. docs/profiling.md describes it for users.
#pragma once

#include <string>

#include "base/os/os.h"
#include "threads/thread.h"

namespace bromo::profiler {

struct Plan {
  std::string event;  // "cpu", "wall" or "alloc".
  int64_t hertz;
  // Sampling ends by itself then, in case whoever started it never comes back.
  int64_t deadline = os::kNoDeadline;
};

enum class Format : uint8_t { kCollapsedStacks, kFlameGraph };

Throws<void> start(Thread& thread, const Plan& plan);
Throws<std::string> stop(Thread& thread, Format format);

// These two do what the Profile options ask for, if anything.
Throws<void> start_for_whole_run(Thread& thread);
void finish_whole_run(Thread& thread);

}  // namespace bromo::profiler
