// Which activation took each of a thread's monitors.
#pragma once

#include "base/function_ref.h"
#include "layout/code/site_description.h"
#include "layout/frames/frame_walker.h"

namespace bromo {

struct HeldMonitor {
  Ref object;
  int32_t depth;  // The locking activation, as ActivationWalker counts; -1 for JNI.
};

// Visits the thread's monitors, newest first. The thread is the caller or is stopped; `visit`
// reaches no safepoint.
void for_each_held_monitor(const ThreadRecord& thread, FunctionRef<void(HeldMonitor)> visit);

// Returns the locations of the objects whose locks the optimizer elided in the activation, newest
// first.
std::vector<ValueLocation> elided_locks_of(const ActivationWalker& activation);

}  // namespace bromo
