// The parallel worker threads, which help the background thread or a thread that has stopped the
// world. They start when they are first needed. Safepoints know nothing of them: they work only
// within another thread's step.
#pragma once

#include "base/function_ref.h"
#include "heap/work/time_slice.h"

namespace bromo::heap {

inline constexpr size_t kCollectorStackBytes = kMiB;

// How many threads may work while the world is stopped, the one that stopped it included.
uint32_t worker_count();
// Returns how many shards a contended structure should have: one for every few processors, up to
// `most`.
uint32_t shard_count(uint32_t most);

// Calls `task` in parallel with each index below `count`. The calls begin in index order.
void run_in_parallel(size_t count, FunctionRef<void(size_t index, uint32_t worker)> task);

// Runs `work` on as many threads as the slice allows, until the slice or the work is over. The
// caller starts alone, because most traces are too short to repay waking anybody.
Progress run_with_helpers(const TimeSlice& slice, FunctionRef<Progress(const TimeSlice&)> work);

// Sleeps briefly. For a thread that has found all the work taken.
void nap();

}  // namespace bromo::heap
