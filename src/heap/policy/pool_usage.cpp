// A pool's use is what the last collection left in it, plus what has been allocated since.
#include "heap/policy/pool_usage.h"

#include <algorithm>

#include "heap/space/mutator_space.h"
#include "layout/metadata/metadata_limit.h"

namespace bromo::heap {
namespace {

struct Pools {
  // Readings of the count of young allocation: where eden starts, and where the next one will.
  uint64_t eden_start;
  uint64_t next_eden_start;
  size_t survivor_bytes;
  size_t old_bytes;
  uint64_t old_allocation_start;  // The count of old allocation when `old_bytes` was measured.
  size_t reclaimed_bytes;

  Usage peak[kPoolCount];
  Usage after_collection[kPoolCount];
};

constinit Mutex mutex;
constinit Pools pools{};

size_t allocated_since(uint64_t reading, Placement placement) {
  return std::max(mutator_space.allocated_bytes(placement), reading) - reading;
}

size_t bytes_in(RegionIndex region) { return load_relaxed(regions[region].top) - start_of(region); }

// The three pools share out the whole. Only the old one has a limit, which is the heap's.
struct HeapUsage {
  Usage whole;
  Usage pools[raw(Pool::kOld) + 1];
};

// Memory that eden is about to use counts as committed, so that free memory is rarely nothing.
HeapUsage heap_usage(size_t eden_bytes) {
  const size_t max = regions.capacity() * kRegionBytes;
  const size_t old =
      std::min(max, pools.old_bytes + allocated_since(pools.old_allocation_start, Placement::kOld));
  const size_t survivors = std::min(max - old, pools.survivor_bytes);
  const size_t eden = std::min(max - old - survivors, eden_bytes);
  const size_t used = old + survivors + eden;
  const size_t planned = regions.used_count() + mutator_space.remaining();
  const size_t committed =
      std::min(max, std::max({used, std::max(regions.committed_count(), planned) * kRegionBytes,
                              options().initial_heap_bytes}));
  const size_t eden_committed =
      std::clamp(mutator_space.budget() * kRegionBytes, eden, committed - old - survivors);
  return {{used, committed, max},
          {{eden, eden_committed, Usage::kUnlimited},
           {survivors, survivors, Usage::kUnlimited},
           {old, committed - eden_committed - survivors, max}}};
}

HeapUsage heap_usage() { return heap_usage(allocated_since(pools.eden_start, Placement::kYoung)); }

size_t free_in(Space space) {
  const size_t used = used_bytes(space);  // The committed size only grows, so it is read second.
  return committed_bytes(space) - used;
}

Usage usage_outside_heap(size_t used, size_t free, size_t limit) {
  const size_t max = std::max(used, limit);
  return {used, std::min(max, used + free), max};
}

// As on HotSpot, the metadata pool is what its limit is charged with, and so includes the classes.
Usage usage_of(Pool pool, const HeapUsage& heap) {
  if (is_in_heap(pool)) return heap.pools[raw(pool)];
  if (pool == Pool::kMetadata)
    return usage_outside_heap(charged_metadata_bytes(),
                              free_in(Space::kMetadata) + free_in(Space::kClasses),
                              options().max_metadata_bytes);
  if (pool == Pool::kClasses)
    return usage_outside_heap(charged_class_bytes(), free_in(Space::kClasses), kClassSpaceBytes);
  return usage_outside_heap(used_bytes(Space::kCode), free_in(Space::kCode),
                            std::min(kCodeSpaceBytes, options().max_code_bytes));
}

// Also raises the peak.
Usage observe(Pool pool, const HeapUsage& heap) {
  const Usage now = usage_of(pool, heap);
  Usage& peak = pools.peak[raw(pool)];
  peak = {std::max(peak.used, now.used), std::max(peak.committed, now.committed), now.max};
  return now;
}

void observe_all(PoolUsages usages, const HeapUsage& heap) {
  for (size_t pool = 0; pool < kPoolCount; ++pool)
    usages[pool] = observe(static_cast<Pool>(pool), heap);
}

// The next eden may have begun to fill, and its large objects look like those that have survived.
void measure_regions() {
  size_t young_bytes = 0;
  pools.old_bytes = 0;
  pools.old_allocation_start = mutator_space.allocated_bytes(Placement::kOld);
  regions.for_each_used([&](RegionIndex region) {
    (is_old(regions.kind(region)) ? pools.old_bytes : young_bytes) += bytes_in(region);
  });
  pools.eden_start = pools.next_eden_start;
  pools.survivor_bytes =
      young_bytes - std::min(young_bytes, allocated_since(pools.eden_start, Placement::kYoung));
}

}  // namespace

void reset_pools() {
  const MutexLock lock{mutex};
  pools = {.next_eden_start = mutator_space.allocated_bytes(Placement::kYoung)};
  measure_regions();
  const HeapUsage heap = heap_usage();
  for (size_t pool = 0; pool < std::size(heap.pools); ++pool)
    pools.after_collection[pool].max = heap.pools[pool].max;
}

void observe_pools(PoolUsages usages) {
  const MutexLock lock{mutex};
  observe_all(usages, heap_usage());
}

void close_eden() {
  const MutexLock lock{mutex};
  pools.next_eden_start = mutator_space.allocated_bytes(Placement::kYoung);
}

void measure_pools(PoolUsages after) {
  const MutexLock lock{mutex};
  measure_regions();
  observe_all(after, heap_usage(0));
}

void count_reclaimed(RegionIndex region) {
  const MutexLock lock{mutex};
  const size_t bytes = std::min(pools.old_bytes, bytes_in(region));
  pools.old_bytes -= bytes;
  pools.reclaimed_bytes += bytes;
}

size_t take_reclaimed_bytes() {
  const MutexLock lock{mutex};
  return std::exchange(pools.reclaimed_bytes, 0);
}

void set_usage_after_collection(Pool pool, Usage usage) {
  const MutexLock lock{mutex};
  pools.after_collection[raw(pool)] = usage;
}

Usage usage() {
  const MutexLock lock{mutex};
  return heap_usage().whole;
}

PoolStatistics pool_statistics(Pool pool) {
  const MutexLock lock{mutex};
  const Usage current = observe(pool, heap_usage());
  return {current, pools.peak[raw(pool)], pools.after_collection[raw(pool)]};
}

void reset_peak_usage(Pool pool) {
  const MutexLock lock{mutex};
  pools.peak[raw(pool)] = usage_of(pool, heap_usage());
}

uint64_t total_allocated_bytes() {
  return mutator_space.allocated_bytes(Placement::kYoung) +
         mutator_space.allocated_bytes(Placement::kOld);
}

}  // namespace bromo::heap
