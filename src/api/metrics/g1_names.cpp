#include "api/metrics/g1_names.h"

namespace bromo::metrics {

using heap::Cause;
using heap::Collector;
using Kind = heap::Collection::Kind;

const char* name_of(heap::Pool pool) {
  constexpr const char* kNames[heap::kPoolCount] = {
      "G1 Eden Space", "G1 Survivor Space",      "G1 Old Gen",
      "Metaspace",     "Compressed Class Space", "CodeCache"};
  return kNames[raw(pool)];
}

const char* name_of(Collector collector) {
  constexpr const char* kNames[heap::kCollectorCount] = {"G1 Young Generation", "G1 Old Generation",
                                                         "G1 Concurrent GC"};
  return kNames[raw(collector)];
}

const char* action_of(Collector collector) {
  constexpr const char* kActions[heap::kCollectorCount] = {"end of minor GC", "end of major GC",
                                                           "end of concurrent GC pause"};
  return kActions[raw(collector)];
}

const char* cause_of(const heap::Collection& collection) {
  // Tools take "No GC" for routine, and leave it out of their pause times. A stall is not routine.
  if (collection.collector() == Collector::kOld)
    return collection.delay.has_stall ? "Allocation Stall" : "No GC";
  switch (collection.cause) {
    case Cause::kExplicit: return "System.gc()";
    case Cause::kExternalResources:
    case Cause::kIdle: return "G1 Periodic Collection";
    case Cause::kMetadataGrowth: return "Metadata GC Threshold";
    case Cause::kMetadataFull: return "Metadata GC Clear Soft References";
    case Cause::kAllocation:
    case Cause::kOldGrowth:
    case Cause::kLastResort:
    case Cause::kFragmentation:
    case Cause::kStress:
      return collection.kind == Kind::kFull ? "G1 Compaction Pause" : "G1 Evacuation Pause";
  }
  BROMO_UNREACHABLE();
}

std::string title_of(const heap::Collection& collection) {
  const auto with_cause = [&](const char* title) {
    return format("{} ({})", title, cause_of(collection));
  };
  switch (collection.kind) {
    case Kind::kYoung: return with_cause("Pause Young (Normal)");
    case Kind::kSnapshot: return with_cause("Pause Young (Concurrent Start)");
    case Kind::kMixed: return with_cause("Pause Young (Mixed)");
    case Kind::kRemark: return "Pause Remark";
    case Kind::kCleanup: return "Pause Cleanup";
    case Kind::kFull: return with_cause("Pause Full");
  }
  BROMO_UNREACHABLE();
}

}  // namespace bromo::metrics
