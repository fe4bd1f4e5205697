// Decides which collection runs, and runs it.
#pragma once

#include "heap/heap.h"
#include "heap/mutator_space.h"

namespace bromo::heap {

// For an empty heap.
void start_collector();

// Collects ever harder until the request can be met. Nothing means that the heap is full.
Grant collect_and_reserve(Thread& thread, size_t bytes, Placement placement);

// Dead classes are found only by full collections, which a program may otherwise never need.
void collect_if_metadata_has_grown(Thread& thread);

void collect_young_now(Thread& thread, Cause cause);

}  // namespace bromo::heap
