// Keeps the pools' figures that heap.h reports.
#pragma once

#include <span>

#include "heap/heap.h"
#include "layout/objects/region.h"

namespace bromo::heap {

using PoolUsages = std::span<Usage, kPoolCount>;

// For an empty heap.
void reset_pools();

void observe_pools(PoolUsages usages);

// A young or full collection has retired the buffers. What is allocated from now on is the next
// eden.
void close_eden();
// Called once that collection has settled its regions.
void measure_pools(PoolUsages after);

// An old cycle is about to free that region or large object.
void count_reclaimed(RegionIndex region);
// Returns the bytes reclaimed since the last call.
size_t take_reclaimed_bytes();

void set_usage_after_collection(Pool pool, Usage usage);

}  // namespace bromo::heap
