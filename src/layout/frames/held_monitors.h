// Which activation took each of a thread's monitors.
#pragma once

#include "base/function_ref.h"
#include "layout/code/site_description.h"
#include "layout/frames/frame_walker.h"

namespace bromo {

struct HeldMonitor {
  Ref object;
  int32_t depth;  // Of the activation that took it, as ActivationWalker counts; -1 if JNI did.
};

// Newest first. The thread is the caller or is stopped; `visit` reaches no safepoint.
void for_each_held_monitor(const ThreadRecord& thread, FunctionRef<void(HeldMonitor)> visit);

// Where the objects are that the activation would have locked, but for the optimizer. Newest first.
std::vector<ValueLocation> elided_locks_of(const ActivationWalker& activation);

}  // namespace bromo
