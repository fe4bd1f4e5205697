// The full collection: marking and compaction of the whole heap in one stop-the-world pause.
#include "heap/compaction/compaction.h"
#include "heap/cycles/collector.h"
#include "heap/cycles/collector_state.h"
#include "heap/policy/statistics.h"
#include "heap/space/mutator_space.h"
#include "heap/space/to_space.h"
#include "heap/work/work_log.h"
#include "layout/metadata/vm_descriptor.h"
#include "threads/lock_reservations.h"

namespace bromo::heap {
namespace {

constinit StressTrigger stress_choice{1};

Compaction compaction_for(Cause cause) {
  switch (cause) {
    case Cause::kFragmentation: return Compaction::kPacked;
    case Cause::kLastResort:
    case Cause::kExplicit: return Compaction::kThorough;
    case Cause::kStress:
      return stress_choice.next_random() % 2 == 0 ? Compaction::kPacked : Compaction::kThorough;
    default: return Compaction::kQuick;
  }
}

void end_concurrent_work(Pause& pause) {
  finish_traces(pause);
  while (gc.old_cycle.phase() == OldCycle::Phase::kReclaiming) {
    gc.old_cycle.advance(Pause::endless_slice());
  }
  gc.old_cycle.abandon();
}

void mark_whole_heap(SoftPolicy policy) {
  gc.marking.begin({.includes_young = true, .soft_policy = policy});
  publish_phase();
  Marking::forget_live_bytes();
  std::vector<Ref> shaded;
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    thread->visit_roots([&](Ref& slot) {
      if (!slot.is_null()) Marking::shade(slot, shaded);
    });
    for (FrameWalker frames{*thread, FrozenFrames::kSkip}; !frames.done(); frames.next()) {
      Marking::shade_running_method(frames.frame(), shaded);
    }
  }
  gc.marking.hand_over(shaded);
  while (gc.marking.advance(Pause::endless_slice()) != Progress::kDone) {
  }
  gc.promoted_owners.marking_ended(gc.marking.dead_owner_count());
  regions.discard_marks(kFirstRegion, regions.used_limit());
}

void mark_and_compact(Cause cause) {
  const WorkTimer timer{Collector::kFull};
  const bool is_desperate = cause == Cause::kLastResort || cause == Cause::kMetadataFull;
  mark_whole_heap(is_desperate ? SoftPolicy::clear_all() : gc.sizing.soft_policy());
  atomic_exchange(vm_descriptor().heap.phase, CollectorPhase::kCompacting);
  compact_heap(compaction_for(cause));
  regions.for_each_used([](RegionIndex region) {
    if (regions.kind(region) != RegionKind::kReserved) regions.trim(region);
  });
  publish_phase();
}

}  // namespace

void collect(Thread& thread, Cause cause) {
  Pause pause{thread, "Full"};
  end_concurrent_work(pause);
  for (Thread* each = first_thread(); each != nullptr; each = each->next) {
    mutator_space.retire_tlab(*each);
    settle_reserved_locks(*each);
  }
  pause.verify("before");
  record_start(Collection::Kind::kFull, cause);
  gc.sizing.full_collection_begins();
  mutator_space.close_mirror_region();
  to_space.forget_promotion_region();

  mark_and_compact(cause);

  mutator_space.start_new_eden(0);
  gc.sizing.full_collection_ended();
  mutator_space.set_budget(gc.sizing.eden_budget());
  regions.shrink_to(gc.sizing.expected_demand());
  advance_soft_clock();
  record_end();
  pause.verify("after");
}

}  // namespace bromo::heap
