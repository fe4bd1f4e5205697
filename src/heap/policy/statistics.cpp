// A pool's use is what the last collection left in it, plus what has been allocated since.
#include "heap/policy/statistics.h"

#include <algorithm>

#include "base/log/log.h"
#include "heap/space/mutator_space.h"
#include "heap/work/work_log.h"
#include "heap/work/workers.h"
#include "layout/metadata/metadata_limit.h"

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
  CollectorStatistics collectors[kCollectorCount];
  CollectorStatistics in_progress[kCollectorCount];
  uint64_t numbers[kCollectorCount];  // For the log, which counts all kinds together.
  uint64_t next_number;
  Cause latest_cause;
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

Usage usage_of(Space space, size_t max) {
  return {used_bytes(space), committed_bytes(space), std::max(max, committed_bytes(space))};
}

// As on HotSpot, this pool is what its limit is charged with, and so includes the class space.
Usage charged_metadata_usage() {
  const auto free_in = [](Space space) {
    const size_t used = used_bytes(space);  // What is committed only grows, so it is read second.
    return committed_bytes(space) - used;
  };
  const size_t used = charged_metadata_bytes();
  const size_t max = std::max(used, options().max_metadata_bytes);
  return {used, std::min(max, used + free_in(Space::kMetadata) + free_in(Space::kClasses)), max};
}

// The young pool has all the committed memory that is free.
Usage usage_of(Pool pool) {
  if (pool == Pool::kMetadata) return charged_metadata_usage();
  if (pool == Pool::kClasses) return usage_of(Space::kClasses, kClassSpaceBytes);
  if (pool == Pool::kCode)
    return usage_of(Space::kCode, std::min(kCodeSpaceBytes, options().max_code_bytes));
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
    const Pool pool = is_old(regions.kind(region)) ? Pool::kOld : Pool::kYoung;
    statistics.pools[raw(pool)].left_bytes += load_relaxed(regions[region].top) - start_of(region);
  });
}

void begin(Collector collector, Cause cause, int64_t now) {
  CollectorStatistics& record = statistics.in_progress[raw(collector)];
  record = statistics.collectors[raw(collector)];
  record.start_nanos = now;
  record.cause = cause;
  record.thread_count = worker_count();
  for (const Pool pool : kPools) record.before[raw(pool)] = observe(pool);
}

const CollectorStatistics& finish(Collector collector, int64_t now) {
  CollectorStatistics& record = statistics.collectors[raw(collector)];
  record = statistics.in_progress[raw(collector)];
  ++record.count;
  record.end_nanos = now;
  record.total_nanos += now - record.start_nanos;
  for (const Pool pool : kPools) record.after[raw(pool)] = observe(pool);
  return record;
}

void log_collection(Collector collector, const CollectorStatistics& record) {
  const auto megabytes = [](const Usage(&pools)[kPoolCount]) {
    return (pools[raw(Pool::kYoung)].used + pools[raw(Pool::kOld)].used) / kMiB;
  };
  log(LogTag::kGc, "GC({}) {} ({}) {}M->{}M({}M) {:.3f}ms", statistics.numbers[raw(collector)],
      name_of(collector), name_of(record.cause), megabytes(record.before), megabytes(record.after),
      total_usage().committed / kMiB, os::to_millis(record.end_nanos - record.start_nanos));
}

void announce(Collector collector) {
  if (auto* ended = load_acquire(hooks.collection_ended)) ended(collector);
}

}  // namespace

void reset_statistics() {
  const MutexLock lock{mutex};
  statistics = {};
  measure_pools();
  for (PoolRecord& record : statistics.pools) record.after_collection.max = total_usage().max;
}

void record_start(Collector collector, Cause cause) {
  const MutexLock lock{mutex};
  statistics.numbers[raw(collector)] = statistics.next_number++;
  statistics.latest_cause = cause;
  begin(collector, cause, os::monotonic_nanos());
}

void record_end(Collector collector) {
  {
    const MutexLock lock{mutex};
    measure_pools();
    const CollectorStatistics& record = finish(collector, os::monotonic_nanos());
    for (const Pool pool : kPools) {
      if (pool == Pool::kYoung || collector != Collector::kYoung) {
        statistics.pools[raw(pool)].after_collection = record.after[raw(pool)];
      }
    }
    if (log_enabled(LogTag::kGc)) log_collection(collector, record);
  }
  log_work(collector);
  announce(collector);
}

void record_delay(Collector kind, int64_t start_nanos, int64_t end_nanos) {
  {
    const MutexLock lock{mutex};
    begin(kind, statistics.latest_cause, start_nanos);
    finish(kind, end_nanos);
  }
  announce(kind);
}

const char* name_of(Collector collector) {
  constexpr const char* kNames[] = {"Young", "Full", "Old"};
  return kNames[raw(collector)];
}

const char* name_of(Cause cause) {
  switch (cause) {
    case Cause::kAllocation: return "Allocation Failure";
    case Cause::kOldGrowth: return "Old Growth";
    case Cause::kExternalResources: return "External Resources";
    case Cause::kIdle: return "Idle";
    case Cause::kExplicit: return "System.gc()";
    case Cause::kMetadataGrowth: return "Metadata Growth";
    case Cause::kMetadataFull: return "Metadata Full";
    case Cause::kLastResort: return "Last Resort";
    case Cause::kFragmentation: return "Fragmentation";
    case Cause::kStress: return "Stress";
  }
  BROMO_UNREACHABLE();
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
