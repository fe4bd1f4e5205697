// A carrier's stack holds two Java threads. Walkers show the virtual one; this shows the other.
#pragma once

#include "layout/frames/thread_record.h"

namespace bromo {

// False while a virtual thread is only being mounted or unmounted.
bool has_virtual_frames(const ThreadRecord& thread);

// The stopped thread as its platform thread sees it: without a virtual thread's frames and locks.
ThreadRecord carrier_view(const ThreadRecord& thread);

}  // namespace bromo
