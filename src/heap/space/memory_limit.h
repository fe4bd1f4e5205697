// Staying under the memory limit of a container, so that a program gets OutOfMemoryError before the
// system ends it. The heap may use what the rest of the process leaves, and the rest may grow only
// into what the heap does not need.
#pragma once

#include "threads/thread.h"

namespace bromo::heap {

// The resident memory of the process, but for files and the heap. It takes system calls.
size_t bytes_outside_heap();

// How many regions the heap may use if the process has this much memory outside them.
size_t regions_within_limit(size_t limit_bytes, size_t other_bytes);

// Measures the process, and sets the heap's allowance.
void fit_heap_under_limit();

// After a full collection that was in vain: whether it has freed memory outside the heap.
bool wait_for_larger_allowance(Thread& thread);

// Before taking about this much memory outside the heap. The heap gives way, after a full
// collection if need be. False if that is not enough.
bool make_room_outside_heap(Thread& thread, size_t bytes);

}  // namespace bromo::heap
