// Tools take the duration of G1's young collections for a pause. So those events last as long as
// the program was held up, and the work beside the program is a concurrent phase.
#include "api/jfr/events/collections.h"

#include "api/jfr/events/collection_phases.h"
#include "api/jfr/events/hook_events.h"
#include "api/metrics/collections.h"
#include "api/metrics/g1_names.h"
#include "heap/evacuation/evacuation_plan.h"
#include "layout/metadata/address_space.h"
#include "layout/objects/region.h"

namespace bromo::jfr {
namespace {

using heap::Collection;
using heap::Pool;
using Kind = Collection::Kind;
using Usages = std::span<const heap::Usage, heap::kPoolCount>;

struct Pauses {
  uint64_t collection = 0;
  int64_t sum = 0;
  int64_t longest = 0;
};

struct Evacuation {
  uint32_t tenuring_age;
  size_t old_regions;
  size_t old_live_bytes;
  heap::EvacuationOutcome outcome;
};

constinit Mutex mutex;
constinit Evacuation last_evacuation{};
[[clang::no_destroy]] constinit std::vector<Interval> unreported_pauses;
constinit LastCollection last{};

heap::Usage heap_in(Usages pools) {
  heap::Usage sum{};
  for (const Pool pool : {Pool::kEden, Pool::kSurvivor, Pool::kOld}) {
    sum.used += pools[raw(pool)].used;
    sum.committed += pools[raw(pool)].committed;
  }
  sum.max = pools[raw(Pool::kOld)].max;
  return sum;
}

void emit_summaries(uint64_t id, const char* when, int64_t ticks, Usages pools) {
  const Interval at = Interval::at(ticks);
  const heap::Usage all = heap_in(pools);
  emit(Type::kGCHeapSummary, at,
       {{"gcId", id},
        {"when", when},
        {"heapSpace.start", heap_start()},
        {"heapSpace.committedEnd", heap_start() + all.committed},
        {"heapSpace.committedSize", all.committed},
        {"heapSpace.reservedEnd", heap_start() + all.max},
        {"heapSpace.reservedSize", all.max},
        {"heapUsed", all.used}});
  emit(Type::kG1HeapSummary, at,
       {{"gcId", id},
        {"when", when},
        {"edenUsedSize", pools[raw(Pool::kEden)].used},
        {"edenTotalSize", pools[raw(Pool::kEden)].committed},
        {"survivorUsedSize", pools[raw(Pool::kSurvivor)].used},
        {"oldGenUsedSize", pools[raw(Pool::kOld)].used},
        {"numberOfRegions", regions_for(all.committed)}});
  const heap::Usage& metadata = pools[raw(Pool::kMetadata)];
  const heap::Usage& classes = pools[raw(Pool::kClasses)];
  const auto rest = [](size_t whole, size_t part) { return whole - std::min(whole, part); };
  emit(Type::kMetaspaceSummary, at,
       {{"gcId", id},
        {"when", when},
        {"metaspace.committed", metadata.committed},
        {"metaspace.used", metadata.used},
        {"metaspace.reserved", kMetadataSpaceBytes + kClassSpaceBytes},
        {"dataSpace.committed", rest(metadata.committed, classes.committed)},
        {"dataSpace.used", rest(metadata.used, classes.used)},
        {"dataSpace.reserved", kMetadataSpaceBytes},
        {"classSpace.committed", classes.committed},
        {"classSpace.used", classes.used},
        {"classSpace.reserved", kClassSpaceBytes}});
}

// What the collection's delay has beyond the stops of the world was a stall, or lay within another
// stop.
void emit_pauses(const Collection& collection, const ThreadIdentity& thread, Pauses& pauses) {
  std::vector<Interval> stops;
  {
    const MutexLock lock{mutex};
    stops.swap(unreported_pauses);
  }
  const auto emit_one = [&](const char* name, Interval pause) {
    pauses.sum += pause.duration();
    pauses.longest = std::max(pauses.longest, pause.duration());
    emit(Type::kGCPhasePause, pause,
         {{"eventThread", &thread}, {"gcId", collection.id}, {"name", name}});
  };
  const char* name = collection.kind == Kind::kRemark    ? "Pause Remark"
                     : collection.kind == Kind::kCleanup ? "Pause Cleanup"
                                                         : "GC Pause";
  int64_t rest = collection.delay.nanos;
  for (const Interval stop : stops) {
    emit_one(name, stop);
    rest -= stop.duration();
  }
  const int64_t end = ticks_at(collection.end_nanos);
  if (rest > 0 && (collection.delay.has_stall || stops.empty()))
    emit_one(collection.delay.has_stall ? "Allocation Stall" : name, {end - rest, end});
}

void emit_young(const Collection& collection, Interval interval) {
  const Evacuation evacuation = [] {
    const MutexLock lock{mutex};
    return last_evacuation;
  }();
  const Interval end = Interval::at(ticks_at(collection.end_nanos));
  size_t survivor_bytes = 0;
  for (size_t age = 1; age < std::size(evacuation.outcome.survivor_bytes); ++age) {
    const size_t bytes = evacuation.outcome.survivor_bytes[age];
    survivor_bytes += bytes;
    if (bytes == 0) continue;
    emit(Type::kTenuringDistribution, end,
         {{"gcId", collection.id}, {"age", age}, {"size", bytes}});
  }
  const auto used = [](Usages pools, Pool pool) { return pools[raw(pool)].used; };
  const size_t collected = used(collection.before, Pool::kEden) +
                           used(collection.before, Pool::kSurvivor) +
                           evacuation.old_regions * kRegionBytes;
  const size_t kept =
      survivor_bytes + evacuation.outcome.promoted_bytes + evacuation.old_live_bytes;
  const size_t before = heap_in(collection.before).used;
  emit(Type::kEvacuationInformation, end,
       {{"gcId", collection.id},
        {"cSetRegions", regions_for(collected)},
        {"cSetUsedBefore", collected},
        {"allocationRegions", regions_for(kept)},
        {"allocationRegionsUsedAfter", kept},
        {"bytesCopied", kept},
        {"regionsFreed",
         (before - std::min(before, heap_in(collection.after).used)) / kRegionBytes}});
  if (evacuation.outcome.ran_out_of_space)
    emit(Type::kEvacuationFailed, end, {{"gcId", collection.id}});
  emit(Type::kYoungGarbageCollection, interval,
       {{"gcId", collection.id}, {"tenuringThreshold", evacuation.tenuring_age}});
  emit(Type::kG1GarbageCollection, interval,
       {{"gcId", collection.id},
        {"type", collection.kind == Kind::kSnapshot ? "Concurrent Start"
                 : collection.kind == Kind::kMixed  ? "Mixed"
                                                    : "Normal"}});
}

// It may run in the midst of the collector's work, and so reads no object.
void on_collection(const Collection& collection) {
  static constinit Pauses of_old_cycle;
  const Interval whole = Interval::between(collection.start_nanos, collection.end_nanos);
  {
    const MutexLock lock{mutex};
    last = {std::max(last.start_ticks, whole.start), heap_in(collection.after).used};
    if (!is_recording()) unreported_pauses.clear();
  }
  const ThreadIdentity thread = own_system_identity();
  emit_phases(collection, thread);  // Even without a recording, it has notes to discard.
  if (!is_recording()) return;
  const heap::Collector collector = collection.collector();
  const bool is_young = collector == heap::Collector::kYoung;
  Pauses own;
  Pauses& pauses = collector == heap::Collector::kOld ? of_old_cycle : own;
  if (pauses.collection != collection.id) pauses = {collection.id};
  emit_pauses(collection, thread, pauses);
  if (collection.kind == Kind::kRemark) return;

  const Interval interval = is_young ? Interval{whole.start, whole.start + pauses.sum} : whole;
  emit(Type::kGarbageCollection, interval,
       {{"eventThread", &thread},
        {"gcId", collection.id},
        {"name", is_young                         ? "G1New"
                 : collection.kind == Kind::kFull ? "G1Full"
                                                  : "G1Old"},
        {"cause", metrics::cause_of(collection)},
        {"sumOfPauses", pauses.sum},
        {"longestPause", pauses.longest}});
  if (is_young) {
    emit_young(collection, interval);
  } else {
    emit(Type::kOldGarbageCollection, interval, {{"gcId", collection.id}});
  }
  if (collection.kind != Kind::kFull) {
    emit(Type::kGCPhaseConcurrent, whole,
         {{"eventThread", &thread},
          {"gcId", collection.id},
          {"name", is_young ? "Concurrent Evacuation" : "Concurrent Mark"}});
  }
  emit(Type::kGCCPUTime, Interval::at(whole.end),
       {{"gcId", collection.id},
        {"userTime", collection.delay.user_nanos},
        {"systemTime", collection.delay.system_nanos},
        {"realTime", collection.delay.nanos}});
  emit_summaries(collection.id, "Before GC", whole.start, collection.before);
  emit_summaries(collection.id, "After GC", whole.end, collection.after);
}

}  // namespace

void listen_to_collector() { metrics::add_collection_listener(on_collection); }

void note_pause(Interval pause) {
  if (!is_recording()) return;
  const MutexLock lock{mutex};
  unreported_pauses.push_back(pause);
}

LastCollection last_collection() {
  const MutexLock lock{mutex};
  return last;
}

void connect_collection_events(RecorderHooks& hooks) {
  hooks.evacuation_ended = [](const heap::EvacuationPlan& plan,
                              const heap::EvacuationOutcome& outcome) {
    const MutexLock lock{mutex};
    last_evacuation = {plan.tenuring_age, plan.batch.regions.size(), plan.batch.live_bytes,
                       outcome};
  };
  hooks.explicit_collection_ended = [](Thread& thread, bool is_concurrent, int64_t start) {
    emit(thread, Type::kSystemGC, Interval::since(start), {{"invokedConcurrent", is_concurrent}});
  };
  hooks.allocation_needs_collection = [](Thread& thread, size_t bytes) {
    if (!is_enabled(Type::kAllocationRequiringGC)) return;
    const std::vector<Collection> recent = metrics::recent_collections();
    emit(thread, Type::kAllocationRequiringGC, Interval::now(),
         {{"gcId", recent.empty() ? 0 : recent.back().id + 1}, {"size", bytes}});
  };
}

}  // namespace bromo::jfr
