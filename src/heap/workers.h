// The threads that help the one that stopped the world. They start when they are first needed.
#pragma once

#include "base/function_ref.h"
#include "base/units.h"

namespace bromo::heap {

inline constexpr uint32_t kMaxWorkers = 32;

// The collecting thread included, which is worker 0.
uint32_t worker_count();

using Job = FunctionRef<void(uint32_t worker)>;

// Each helper that wakes before `dismiss_helpers` runs `job` once. A helper that the system keeps
// waiting is never waited for, so a job must share out its work as the workers ask for it.
void recruit_helpers(const Job& job);
// Waits for the helpers that have begun.
void dismiss_helpers();

// Calls `task` with each index below `count`, which are begun in order.
void run_in_parallel(size_t count, FunctionRef<void(size_t index, uint32_t worker)> task);

}  // namespace bromo::heap
