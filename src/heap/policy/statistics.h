// Keeps the figures that heap.h reports, and logs each collection.
#pragma once

#include "base/os/os.h"
#include "heap/heap.h"

namespace bromo::heap {

void reset_statistics();

// Of a young, old or full collection.
void record_start(Collector collector, Cause cause);
void record_end(Collector collector);
// A pause or a stall that has just ended.
void record_delay(Collector kind, int64_t start_nanos, int64_t end_nanos);

}  // namespace bromo::heap
