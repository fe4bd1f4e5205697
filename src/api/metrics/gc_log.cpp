#include "api/metrics/gc_log.h"

#include "api/launch.h"
#include "api/metrics/g1_names.h"
#include "base/log/log.h"
#include "base/os/machine.h"
#include "base/os/os.h"
#include "base/text.h"
#include "layout/objects/region.h"

namespace bromo::metrics {
namespace {

using heap::Collection;
using heap::Pool;
using heap::Usage;

// Analysers take a region to be whole megabytes, and Bromo's are half of one.
constexpr size_t kLoggedRegionBytes = kMiB;

size_t regions_in(size_t bytes) { return (bytes + kLoggedRegionBytes / 2) / kLoggedRegionBytes; }

Usage whole_heap(std::span<const Usage> pools) {
  Usage sum{};
  for (const Usage& pool : pools.first(raw(Pool::kOld) + 1)) {
    sum.used += pool.used;
    sum.committed += pool.committed;
  }
  return sum;
}

void log_regions(const Collection& collection) {
  const auto change = [&](Pool pool) {
    return format("{}->{}", regions_in(collection.before[raw(pool)].used),
                  regions_in(collection.after[raw(pool)].used));
  };
  const auto room = [&](Pool pool) { return regions_in(collection.after[raw(pool)].committed); };
  const uint64_t id = collection.id;
  log(LogTag::kGcHeap, "GC({}) Eden regions: {}({})", id, change(Pool::kEden), room(Pool::kEden));
  log(LogTag::kGcHeap, "GC({}) Survivor regions: {}({})", id, change(Pool::kSurvivor),
      room(Pool::kSurvivor));
  log(LogTag::kGcHeap, "GC({}) Old regions: {}", id, change(Pool::kOld));
  // Large objects count in the generation that they belong to.
  log(LogTag::kGcHeap, "GC({}) Humongous regions: 0->0", id);
}

void log_metadata(const Collection& collection) {
  const auto change = [&](auto part_of) {
    const Usage before = part_of(collection.before);
    const Usage after = part_of(collection.after);
    return format("{}K({}K)->{}K({}K)", before.used / kKiB, before.committed / kKiB,
                  after.used / kKiB, after.committed / kKiB);
  };
  const auto whole = [](const Usage* pools) { return pools[raw(Pool::kMetadata)]; };
  const auto classes = [](const Usage* pools) { return pools[raw(Pool::kClasses)]; };
  const auto rest = [&](const Usage* pools) {
    const auto less = [](size_t all, size_t part) { return all - std::min(all, part); };
    return Usage{less(whole(pools).used, classes(pools).used),
                 less(whole(pools).committed, classes(pools).committed)};
  };
  log(LogTag::kGcMetaspace, "GC({}) Metaspace: {} NonClass: {} Class: {}", collection.id,
      change(whole), change(rest), change(classes));
}

double to_seconds(int64_t nanos) { return static_cast<double>(nanos) / os::kNanosPerSecond; }

}  // namespace

void log_heap_at_start() {
  log(LogTag::kGc, "Using G1");
  if (!log_enabled(LogTag::kGcInit)) return;
  const Options& chosen = options();
  const LogTag tag = LogTag::kGcInit;
  log(tag, "Version: {} (release)", api::startup_property("java.vm.version"));
  log(tag, "Collector: Bromo's own, reported under G1's names");
  log(tag, "CPUs: {} total, {} available", inspect_machine().host.processors,
      chosen.processor_count);
  log(tag, "Memory: {}M", chosen.memory_bytes / kMiB);
  log(tag, "Heap Region Size: {}M", kLoggedRegionBytes / kMiB);
  log(tag, "Heap Min Capacity: {}M", chosen.initial_heap_bytes / kMiB);
  log(tag, "Heap Initial Capacity: {}M", heap::usage().committed / kMiB);
  log(tag, "Heap Max Capacity: {}M", heap::usage().max / kMiB);
}

void log_collection(const Collection& collection) {
  const uint64_t id = collection.id;
  if (log_enabled(LogTag::kGcStart)) log(LogTag::kGcStart, "GC({}) {}", id, title_of(collection));
  if (collection.collector() != heap::Collector::kOld) {
    if (log_enabled(LogTag::kGcHeap)) log_regions(collection);
    if (log_enabled(LogTag::kGcMetaspace)) log_metadata(collection);
  }
  if (log_enabled(LogTag::kGc)) log_line(LogTag::kGc, summary_of(collection));
  const heap::Delay& delay = collection.delay;
  log(LogTag::kGcCpu, "GC({}) User={:.2f}s Sys={:.2f}s Real={:.2f}s", id,
      to_seconds(delay.user_nanos), to_seconds(delay.system_nanos), to_seconds(delay.nanos));
  if (collection.kind == Collection::Kind::kSnapshot) {
    log(LogTag::kGc, "GC({}) Concurrent Mark Cycle", id + 1);
  } else if (collection.kind == Collection::Kind::kCleanup) {
    log(LogTag::kGc, "GC({}) Concurrent Mark Cycle {:.3f}ms", id,
        os::to_millis(collection.end_nanos - collection.start_nanos));
  }
}

void log_heap_at_exit() {
  if (!log_enabled(LogTag::kGcHeapExit)) return;
  log(LogTag::kGcHeapExit, "Heap");
  const std::string text = describe_heap();
  for (const std::string_view line : split(text, '\n')) log(LogTag::kGcHeapExit, " {}", line);
}

std::string summary_of(const Collection& collection) {
  const Usage after = whole_heap(collection.after);
  return format("GC({}) {} {}M->{}M({}M) {:.3f}ms", collection.id, title_of(collection),
                whole_heap(collection.before).used / kMiB, after.used / kMiB,
                after.committed / kMiB, os::to_millis(collection.delay.nanos));
}

std::string describe_heap() {
  const auto current = [](Pool pool) { return heap::pool_statistics(pool).current; };
  const auto metadata = [&](const char* name, Pool pool, size_t reserved) {
    return format("{:16} used {}K, committed {}K, reserved {}K\n", name, current(pool).used / kKiB,
                  current(pool).committed / kKiB, reserved / kKiB);
  };
  const Usage all = heap::usage();
  const size_t survivors = current(Pool::kSurvivor).used;
  const size_t young = current(Pool::kEden).used + survivors;
  return format(
             "garbage-first heap   total reserved {}K, committed {}K, used {}K [{:#018x}, "
             "{:#018x})\n"
             " region size {}K, {} young ({}K), {} survivors ({}K)\n",
             all.max / kKiB, all.committed / kKiB, all.used / kKiB, heap_start(),
             heap_start() + all.max, kLoggedRegionBytes / kKiB, regions_in(young), young / kKiB,
             regions_in(survivors), survivors / kKiB) +
         metadata("Metaspace", Pool::kMetadata, kMetadataSpaceBytes + kClassSpaceBytes) +
         metadata(" class space", Pool::kClasses, kClassSpaceBytes);
}

}  // namespace bromo::metrics
