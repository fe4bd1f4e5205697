#include "heap/collector.h"

#include <algorithm>

#include "base/log.h"
#include "base/os.h"
#include "heap/compaction.h"
#include "heap/marking.h"
#include "heap/sizing.h"
#include "heap/statistics.h"
#include "heap/verification.h"
#include "layout/vm_descriptor.h"
#include "threads/safepoint.h"
#include "threads/tool_hooks.h"

namespace bromo::heap {
namespace {

constexpr size_t kMinMetadataGrowth = 64 * kMiB;
constexpr uint32_t kStressCollectionsPerFull = 32;

// These change only while the world is stopped.
constinit Sizing sizing;
constinit int64_t start_nanos = 0;
constinit size_t metadata_limit = 0;
constinit size_t free_bytes_after_full = 0;
constinit StressTrigger stress_choice{1};

size_t metadata_bytes() { return used_bytes(Space::kMetadata) + used_bytes(Space::kClasses); }

void enter_phase(CollectorPhase phase) { atomic_exchange(vm_descriptor().heap.phase, phase); }

// What comes before and after either kind of collection. The world is stopped.
class Collection : Immovable {
 public:
  Collection(Collector collector, Cause cause) : collector_{collector}, cause_{cause} {
    for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
      mutator_space.retire_buffer(*thread);
    }
    notify_tools(tool_hooks.collection_started);
    if (options().verify_heap) verify_heap("before");
    used_before_ = regions.used_count();
    start_nanos_ = os::monotonic_nanos();
    record_collection_start(collector, cause, start_nanos_);
  }

  Sizing::Pause pause() const {
    return {start_nanos_, os::monotonic_nanos(), used_before_, regions.used_count()};
  }

  ~Collection() {
    enter_phase(CollectorPhase::kIdle);
    mutator_space.restart(sizing.eden_budget(), collector_ == Collector::kYoung);
    const int64_t now = os::monotonic_nanos();
    publish_references((now - start_nanos) / os::kNanosPerMilli);
    record_collection_end(collector_, now);
    if (auto* ended = load_acquire(hooks.collection_ended)) ended(collector_);
    notify_tools(tool_hooks.collection_finished);
    if (log_enabled(LogTag::kGc)) write_log();
    if (options().verify_heap) verify_heap("after");
  }

 private:
  void write_log() const {
    const CollectorStatistics latest = collector_statistics(collector_);
    const auto megabytes = [](const Usage(&pools)[kPoolCount]) {
      return (pools[0].used + pools[1].used) / kMiB;
    };
    const uint64_t number = collector_statistics(Collector::kYoung).count +
                            collector_statistics(Collector::kFull).count - 1;
    log(LogTag::kGc, "GC({}) Pause {} ({}) {}M->{}M({}M) {:.3f}ms", number,
        collector_ == Collector::kYoung ? "Young" : "Full", name_of(cause_),
        megabytes(latest.before), megabytes(latest.after), usage().committed / kMiB,
        static_cast<double>(latest.end_nanos - latest.start_nanos) / os::kNanosPerMilli);
  }

  Collector collector_;
  Cause cause_;
  size_t used_before_;
  int64_t start_nanos_;
};

void run_young(Cause cause) {
  const Collection collection{Collector::kYoung, cause};
  enter_phase(CollectorPhase::kYoung);
  const YoungOutcome outcome = collect_young(sizing.young_plan());
  sizing.after_young(collection.pause(), mutator_space.used(), outcome);
}

Compaction compaction_for(Cause cause) {
  switch (cause) {
    case Cause::kLastResort: return Compaction::kPacked;
    case Cause::kExplicit: return Compaction::kThorough;
    case Cause::kStress:
      return stress_choice.next_random() % 2 == 0 ? Compaction::kPacked : Compaction::kThorough;
    default: return Compaction::kQuick;
  }
}

void run_full(Cause cause) {
  const Collection collection{Collector::kFull, cause};
  const bool is_desperate = cause == Cause::kLastResort || cause == Cause::kMetadataFull;
  enter_phase(CollectorPhase::kMarking);
  mark_heap(is_desperate ? SoftPolicy::clear_all()
                         : SoftPolicy::least_recently_used(free_bytes_after_full));
  enter_phase(CollectorPhase::kCompacting);
  compact_heap(compaction_for(cause));
  forget_promotion_regions();

  sizing.after_full(collection.pause());
  regions.uncommit_free(sizing.expected_demand());
  free_bytes_after_full = regions.free_count() * kRegionBytes;
  const size_t metadata = metadata_bytes();
  store_relaxed(metadata_limit, metadata + std::max(kMinMetadataGrowth, metadata / 2));
}

}  // namespace

void start_collector() {
  start_nanos = os::monotonic_nanos();
  sizing = {regions.capacity(), regions_for(options().initial_heap_bytes), start_nanos};
  metadata_limit = kMinMetadataGrowth;
  free_bytes_after_full = regions.capacity() * kRegionBytes;
  forget_promotion_regions();
  mutator_space.restart(sizing.eden_budget(), false);
  reset_statistics();
}

// The request is met before the world runs again, so no other thread can take the space first.
Grant collect_and_reserve(Thread& thread, size_t bytes, Placement placement) {
  const auto reserve = [&] { return mutator_space.reserve(thread, bytes, placement); };
  const ThreadListScope turn{thread};
  if (const Grant grant = reserve()) return grant;  // Another thread has collected meanwhile.

  const WorldStop stop{thread, "collection"};
  const Cause cause = mutator_space.stress_is_due() ? Cause::kStress : Cause::kAllocation;
  if (cause != Cause::kStress || stress_choice.next_random() % kStressCollectionsPerFull != 0) {
    run_young(cause);
    if (!sizing.needs_full_collection()) {
      if (const Grant grant = reserve()) return grant;
    }
  }
  run_full(cause);
  if (!sizing.is_thrashing()) {
    if (const Grant grant = reserve()) return grant;
  }
  run_full(Cause::kLastResort);
  if (!sizing.is_thrashing()) return reserve();
  sizing.forgive_thrashing();
  return {};
}

void collect_if_metadata_has_grown(Thread& thread) {
  if (metadata_bytes() <= load_relaxed(metadata_limit)) return;
  const WorldStop stop{thread, "collection"};
  if (metadata_bytes() > metadata_limit) run_full(Cause::kMetadataGrowth);
}

void collect(Thread& thread, Cause cause) {
  const WorldStop stop{thread, "collection"};
  run_full(cause);
}

void collect_young_now(Thread& thread, Cause cause) {
  const WorldStop stop{thread, "collection"};
  run_young(cause);
}

const char* name_of(Cause cause) {
  switch (cause) {
    case Cause::kAllocation: return "Allocation Failure";
    case Cause::kExplicit: return "System.gc()";
    case Cause::kMetadataGrowth: return "Metadata Growth";
    case Cause::kMetadataFull: return "Metadata Full";
    case Cause::kLastResort: return "Last Resort";
    case Cause::kStress: return "Stress";
  }
  BROMO_UNREACHABLE();
}

}  // namespace bromo::heap
