// The walk behind every kind of sample.
#pragma once

#include "layout/frames/cautious_walker.h"
#include "threads/thread.h"

namespace bromo::profiler {

// With `registers`, a signal has interrupted `thread`, which is the caller. Without, the caller is
// running, and is that thread or has stopped it. False if the older frames are missing.
bool walk_stack(const Thread& thread, const StackRegisters* registers,
                FunctionRef<bool(const Activation&)> visit);

}  // namespace bromo::profiler
