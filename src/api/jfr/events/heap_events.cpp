// The heap's configuration and its use.
#include <unordered_map>

#include "api/diagnostics/inspection.h"
#include "api/diagnostics/native_memory.h"
#include "api/jfr/events/periodic.h"
#include "api/metrics/g1_names.h"
#include "api/metrics/native_blocks.h"
#include "base/options/options.h"
#include "heap/heap.h"
#include "heap/policy/sizing.h"
#include "heap/space/mutator_space.h"
#include "heap/space/regions.h"
#include "heap/work/workers.h"
#include "heapwalk/marking.h"
#include "layout/shapes/object_shape.h"

namespace bromo::jfr {
namespace {

constexpr int64_t kNotSet = INT64_MIN;

void emit_pools(Thread& /*thread*/, Interval now) {
  for (const heap::Pool pool : {heap::Pool::kEden, heap::Pool::kSurvivor, heap::Pool::kOld}) {
    const heap::Usage usage = heap::pool_statistics(pool).current;
    emit(Type::kGCHeapMemoryPoolUsage, now,
         {{"name", metrics::name_of(pool)},
          {"used", usage.used},
          {"committed", usage.committed},
          {"max", usage.max}});
  }
}

const char* g1_name_of(RegionKind kind) {
  if (is_large(kind)) return "Starts Humongous";
  return kind == RegionKind::kSurvivor ? "Survivor" : is_young(kind) ? "Eden" : "Old";
}

void emit_regions(Thread& /*thread*/, Interval now) {
  heap::regions.for_each_used([&](RegionIndex region) {
    emit(Type::kG1HeapRegionInformation, now,
         {{"index", raw(region) - raw(kFirstRegion)},
          {"type", g1_name_of(heap::regions.kind(region))},
          {"start", start_of(region)},
          {"used", std::max(load_relaxed(heap::regions[region].top), start_of(region)) -
                       start_of(region)}});
  });
}

// Of the classes that have at least half a percent of the live heap.
void emit_object_counts(Thread& thread, Interval now) {
  constexpr size_t kSmallestShare = 200;
  diagnostics::with_stopped_vm(thread, "object counts", [&](heapwalk::Snapshot& snapshot) {
    snapshot.read_heap();
    std::unordered_map<const Class*, std::pair<size_t, size_t>> tallies;
    size_t total = 0;
    find_reachable(snapshot).for_each([&](Ref object) {
      auto& [count, bytes] = tallies[&class_of(object)];
      ++count;
      bytes += size_of(object);
      total += size_of(object);
    });
    for (const auto& [type, tally] : tallies) {
      if (tally.second < total / kSmallestShare) continue;
      emit(Type::kObjectCount, now,
           {{"gcId", -1},
            {"objectClass", type},
            {"count", tally.first},
            {"totalSize", tally.second}});
    }
  });
}

// As on HotSpot, only under -XX:NativeMemoryTracking.
template <Type kType>
void emit_native_memory(Thread& thread, Interval now) {
  if (!metrics::tracks_native_blocks()) return;
  diagnostics::Category total{};
  for (const diagnostics::Category& each : diagnostics::measure_native_memory(thread)) {
    total.reserved += each.reserved;
    total.committed += each.committed;
    if (kType == Type::kNativeMemoryUsage)
      emit(kType, now,
           {{"type", each.name}, {"reserved", each.reserved}, {"committed", each.committed}});
  }
  if (kType == Type::kNativeMemoryUsageTotal)
    emit(kType, now, {{"reserved", total.reserved}, {"committed", total.committed}});
}

constexpr PeriodicEvent kEvents[] = {
    {Type::kG1HeapRegionInformation, emit_regions},
    {Type::kObjectCount, emit_object_counts},
    {Type::kNativeMemoryUsage, emit_native_memory<Type::kNativeMemoryUsage>},
    {Type::kNativeMemoryUsageTotal, emit_native_memory<Type::kNativeMemoryUsageTotal>},
    {Type::kGCSurvivorConfiguration,
     [](Thread&, Interval now) {
       emit(Type::kGCSurvivorConfiguration, now,
            {{"maxTenuringThreshold", heap::kMaxTenuringAge},
             {"initialTenuringThreshold", heap::kMaxTenuringAge}});
     }},
    {Type::kGCTLABConfiguration,
     [](Thread&, Interval now) {
       emit(Type::kGCTLABConfiguration, now,
            {{"usesTLABs", true},
             {"minTLABSize", heap::MutatorSpace::kMinBufferBytes},
             {"tlabRefillWasteLimit", heap::MutatorSpace::kMaxWastedBytes}});
     }},
    {Type::kGCConfiguration,
     [](Thread&, Interval now) {
       emit(Type::kGCConfiguration, now,
            {{"youngCollector", "G1New"},
             {"oldCollector", "G1Old"},
             {"parallelGCThreads", heap::worker_count()},
             {"concurrentGCThreads", options().concurrent_collection ? 1 : 0},
             {"usesDynamicGCThreads", true},
             {"isExplicitGCConcurrent", options().explicit_gc_is_concurrent},
             {"isExplicitGCDisabled", !options().explicit_gc},
             {"pauseTarget", kNotSet}});
     }},
    {Type::kGCHeapConfiguration,
     [](Thread&, Interval now) {
       emit(Type::kGCHeapConfiguration, now,
            {{"minSize", options().initial_heap_bytes},
             {"maxSize", heap::usage().max},
             {"initialSize", options().initial_heap_bytes},
             {"usesCompressedOops", true},
             {"compressedOopsMode", window_base != 0          ? "Non-zero based"
                                    : references_are_scaled() ? "Zero based"
                                                              : "32-bit"},
             {"objectAlignment", object_alignment()},
             {"heapAddressBits", 8 * sizeof(Ref)}});
     }},
    {Type::kGCHeapMemoryPoolUsage, emit_pools},
    {Type::kGCHeapMemoryUsage,
     [](Thread&, Interval now) {
       const heap::Usage usage = heap::usage();
       emit(Type::kGCHeapMemoryUsage, now,
            {{"used", usage.used}, {"committed", usage.committed}, {"max", usage.max}});
     }},
};

}  // namespace

PeriodicEvents heap_periodic_events() { return kEvents; }

}  // namespace bromo::jfr
