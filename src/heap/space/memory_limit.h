// Staying under the memory limit of a container, so that a program gets OutOfMemoryError before the
// system kills it. The heap may use what the rest of the process leaves, and the rest may grow only
// into what the heap does not need.
#pragma once

#include "threads/thread.h"

namespace bromo::heap {

// Returns the process's resident memory, without mapped files and the heap. Makes system calls.
size_t bytes_outside_heap();

// How many regions the heap may use if the process has `other_bytes` outside the heap.
size_t regions_within_limit(size_t limit_bytes, size_t other_bytes);

// Measures the process, and sets the heap's allowance.
void fit_heap_under_limit();

// After a full collection that freed too little: waits for the cleaners, and returns whether they
// freed enough native memory to raise the heap's allowance.
bool wait_for_larger_allowance(Thread& thread);

// Call this before taking about `bytes` of memory outside the heap. The heap shrinks to make room,
// after a full collection if need be. Returns false if that is not enough.
bool make_room_outside_heap(Thread& thread, size_t bytes);

}  // namespace bromo::heap
