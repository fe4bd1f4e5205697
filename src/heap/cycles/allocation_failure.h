// Allocation pacing and stalls: what a thread does when it cannot allocate, or should not yet.
#pragma once

#include "heap/space/mutator_space.h"

namespace bromo::heap {

// Makes a thread that allocates faster than a collection proceeds do some of the collector's work,
// a little at a time, so that it does not have to stall later. May reach a safepoint.
void pace(Thread& thread, size_t allocated_bytes);

// Collects ever harder until the request can be met. An empty grant means that the heap is full.
Grant collect_and_reserve(Thread& thread, size_t bytes, Placement placement);

// Starts an old cycle once metadata has grown enough. Dead classes are found only by marking, which
// a program may otherwise never need.
void collect_if_metadata_has_grown(Thread& thread);

}  // namespace bromo::heap
