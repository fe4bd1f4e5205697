// A carrier's stack holds two Java threads. Walkers show the virtual one; this file shows the
// carrier.
#pragma once

#include "layout/frames/thread_record.h"

namespace bromo {

// Whether a virtual thread has frames on the stack. False while one is still being mounted or
// unmounted.
bool has_virtual_frames(const ThreadRecord& thread);

// Returns the stopped thread as its platform thread sees it: without a virtual thread's frames and
// locks.
ThreadRecord carrier_view(const ThreadRecord& thread);

}  // namespace bromo
