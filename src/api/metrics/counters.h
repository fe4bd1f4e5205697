// The VM's counters for `jps` and `jstat`.
//
// They are written to their file, never mapped, and by a thread that nobody waits for. So a slow
// disk delays neither start-up nor a collection.
#pragma once

#include "base/os/os.h"

namespace bromo::metrics {

inline constexpr int64_t kCounterPeriodNanos = 500 * os::kNanosPerMilli;

// The first call makes the file. False if there is none, and so no need to call again. The
// caller is not running.
bool publish_counters();

// At exit.
void remove_counters();

}  // namespace bromo::metrics
