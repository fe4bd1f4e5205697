// Keeps the figures that heap.h reports.
#pragma once

#include "heap/heap.h"

namespace bromo::heap {

void reset_statistics();

// The world is stopped.
void record_collection_start(Collector collector, Cause cause, int64_t now);
void record_collection_end(Collector collector, int64_t now);

}  // namespace bromo::heap
