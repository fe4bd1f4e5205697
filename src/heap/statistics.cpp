// A pool's use is what the last collection left in it, plus what has been allocated since.
#include "heap/statistics.h"

#include <algorithm>

#include "heap/mutator_space.h"
#include "heap/workers.h"

namespace bromo::heap {
namespace {

static_assert(raw(Pool::kYoung) == raw(Placement::kYoung) &&
              raw(Pool::kOld) == raw(Placement::kOld));

struct PoolRecord {
  size_t left_bytes;
  uint64_t allocated_before;
  Usage peak;
  Usage after_collection;
};

struct Statistics {
  PoolRecord pools[kPoolCount];
  CollectorStatistics collectors[2];
  CollectorStatistics in_progress;
};

constexpr Pool kPools[kPoolCount] = {Pool::kYoung, Pool::kOld, Pool::kMetadata, Pool::kClasses,
                                     Pool::kCode};

constinit Mutex mutex;
constinit Statistics statistics{};

size_t used_in(Pool pool) {
  const PoolRecord& record = statistics.pools[raw(pool)];
  return record.left_bytes + mutator_space.allocated_bytes(Placement{raw(pool)}) -
         record.allocated_before;
}

// Memory that eden is about to use counts as committed, so that free memory is rarely nothing.
Usage total_usage() {
  const size_t max = regions.capacity() * kRegionBytes;
  const size_t used = std::min(max, used_in(Pool::kYoung) + used_in(Pool::kOld));
  const size_t planned = regions.used_count() + mutator_space.remaining();
  const size_t committed =
      std::max({used, std::max(regions.committed_count(), planned) * kRegionBytes,
                options().initial_heap_bytes});
  return {used, std::min(max, committed), max};
}

Usage usage_of(Space space, size_t max) { return {used_bytes(space), committed_bytes(space), max}; }

// The young pool has all the committed memory that is free.
Usage usage_of(Pool pool) {
  if (pool == Pool::kMetadata) return usage_of(Space::kMetadata, kMetadataSpaceBytes);
  if (pool == Pool::kClasses) return usage_of(Space::kClasses, kClassSpaceBytes);
  if (pool == Pool::kCode) return usage_of(Space::kCode, kCodeSpaceBytes);
  const Usage total = total_usage();
  const size_t old = std::min(total.used, used_in(Pool::kOld));
  if (pool == Pool::kOld) return {old, old, total.max};
  return {total.used - old, total.committed - old, total.max};
}

// Also raises the peak.
Usage observe(Pool pool) {
  const Usage now = usage_of(pool);
  Usage& peak = statistics.pools[raw(pool)].peak;
  peak = {std::max(peak.used, now.used), std::max(peak.committed, now.committed), now.max};
  return now;
}

void measure_pools() {
  for (const Pool pool : {Pool::kYoung, Pool::kOld}) {
    PoolRecord& record = statistics.pools[raw(pool)];
    record.left_bytes = 0;
    record.allocated_before = mutator_space.allocated_bytes(Placement{raw(pool)});
  }
  regions.for_each_used([](RegionIndex region) {
    const Pool pool = is_young(regions.kind(region)) ? Pool::kYoung : Pool::kOld;
    statistics.pools[raw(pool)].left_bytes += regions[region].top - start_of(region);
  });
}

}  // namespace

void reset_statistics() {
  const MutexLock lock{mutex};
  statistics = {};
  measure_pools();
  for (PoolRecord& record : statistics.pools) record.after_collection.max = total_usage().max;
}

void record_collection_start(Collector collector, Cause cause, int64_t now) {
  const MutexLock lock{mutex};
  CollectorStatistics& record = statistics.in_progress = statistics.collectors[raw(collector)];
  record.start_nanos = now;
  record.cause = cause;
  record.thread_count = worker_count();
  for (const Pool pool : kPools) record.before[raw(pool)] = observe(pool);
}

void record_collection_end(Collector collector, int64_t now) {
  const MutexLock lock{mutex};
  measure_pools();
  CollectorStatistics& record = statistics.collectors[raw(collector)] = statistics.in_progress;
  ++record.count;
  record.end_nanos = now;
  record.total_nanos += now - record.start_nanos;
  for (const Pool pool : kPools) {
    record.after[raw(pool)] = observe(pool);
    if (pool == Pool::kYoung || collector == Collector::kFull) {
      statistics.pools[raw(pool)].after_collection = record.after[raw(pool)];
    }
  }
}

Usage usage() {
  const MutexLock lock{mutex};
  return total_usage();
}

PoolStatistics pool_statistics(Pool pool) {
  const MutexLock lock{mutex};
  const Usage current = observe(pool);
  const PoolRecord& record = statistics.pools[raw(pool)];
  return {current, record.peak, record.after_collection};
}

void reset_peak_usage(Pool pool) {
  const MutexLock lock{mutex};
  statistics.pools[raw(pool)].peak = usage_of(pool);
}

CollectorStatistics collector_statistics(Collector collector) {
  const MutexLock lock{mutex};
  return statistics.collectors[raw(collector)];
}

uint64_t total_allocated_bytes() {
  return mutator_space.allocated_bytes(Placement::kYoung) +
         mutator_space.allocated_bytes(Placement::kOld);
}

}  // namespace bromo::heap
