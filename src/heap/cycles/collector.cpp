#include "heap/cycles/collector.h"

#include "heap/cycles/collector_state.h"
#include "heap/policy/statistics.h"
#include "heap/space/mutator_space.h"
#include "heap/work/work_log.h"
#include "layout/metadata/vm_descriptor.h"
#include "threads/recorder_hooks.h"

namespace bromo::heap {
namespace {

// The first touch of a huge page can take several times a pause's budget.
constexpr size_t kRegionsFilledInPause = 6;

// Cycles that PromotedOwners starts, on the mere suspicion that owners are dead, take at most one
// part in this many of the time.
constexpr int64_t kTimePerOwnerWork = 10;

// Held during the steps that only one thread at a time may take.
constinit Mutex solo_mutex;

Collection::Kind kind_of(const EvacuationPlan& plan) {
  if (plan.marking_role == MarkingRole::kTakesSnapshot) return Collection::Kind::kSnapshot;
  return plan.batch.regions.empty() ? Collection::Kind::kYoung : Collection::Kind::kMixed;
}

void begin_evacuation(Pause& pause, Cause cause, void (*adjust)(EvacuationPlan&)) {
  pause.verify("before");
  const WorkTimer timer{Collector::kYoung};
  EvacuationPlan plan = gc.sizing.plan_evacuation(cause);
  gc.old_cycle.contribute_to(plan);
  if (adjust != nullptr) adjust(plan);
  const size_t budget = gc.sizing.evacuation_begins(plan);
  atomic_exchange(vm_descriptor().heap.phase, CollectorPhase::kEvacuating);
  gc.evacuation.begin(std::move(plan));
  const Collection::Kind kind = kind_of(gc.evacuation.plan());
  record_start(kind, kind == Collection::Kind::kSnapshot ? gc.old_cycle.cause() : cause);
  mutator_space.start_new_eden(budget);
}

void end_evacuation() {
  gc.sizing.evacuation_ended(gc.evacuation.plan(), gc.evacuation.outcome());
  notify_recorder(recorder_hooks.evacuation_ended, gc.evacuation.plan(), gc.evacuation.outcome());
  advance_soft_clock();
  gc.old_cycle.evacuation_ended();
  // The owners in a batch were already old, so they do not count as promoted.
  if (gc.evacuation.plan().batch.regions.empty())
    gc.promoted_owners.add(gc.evacuation.outcome().promoted_owners);
  if (gc.sizing.old_cycle_is_due()) gc.old_cycle.request(Cause::kOldGrowth);
  if (gc.promoted_owners.are_many() &&
      gc.sizing.nanos_since_old_cycle() > kTimePerOwnerWork * gc.sizing.old_cycle_work_nanos()) {
    gc.old_cycle.request(Cause::kExternalResources);
  }
  mutator_space.set_budget(gc.sizing.eden_budget());
  record_end();
  gc.evacuation.end();
  publish_phase();
}

Progress advance_evacuation(const TimeSlice& slice) {
  const WorkTimer timer{Collector::kYoung};
  return gc.evacuation.advance(slice);
}

Progress take_any_step(const TimeSlice& slice) {
  if (!gc.evacuation.is_active()) return gc.old_cycle.advance(slice);
  const Progress progress = advance_evacuation(slice);
  if (progress != Progress::kDone) return progress;
  end_evacuation();
  return Progress::kMade;
}

// Only a pause ends a phase that takes help, so the phase cannot end between the test and the step.
Progress take_step(const TimeSlice& slice) {
  const Evacuation::Phase phase = gc.evacuation.phase();
  if (phase == Evacuation::Phase::kTracing ||
      (phase == Evacuation::Phase::kIdle && gc.old_cycle.takes_help())) {
    return take_any_step(slice);
  }
  if (!solo_mutex.try_lock()) return Progress::kTaken;
  const Progress progress = take_any_step(slice);
  solo_mutex.unlock();
  return progress;
}

// The heap can be verified only once the regions are settled.
void continue_evacuation(Pause& pause, const TimeSlice& slice) {
  const auto must_go_on = [] {
    return options().verify_heap && gc.evacuation.phase() == Evacuation::Phase::kSettling;
  };
  while (gc.evacuation.is_active() && (!slice.is_over() || must_go_on())) take_any_step(slice);
  if (!gc.evacuation.is_active()) pause.verify("after");
}

// Settling is left for afterwards: it needs no pause, and may be the first to touch a bitmap's
// page.
void end_evacuation_phase(Pause& pause) {
  do {
    take_any_step(pause.slice());  // Even if stopping has used up the budget.
  } while (gc.evacuation.phase() != Evacuation::Phase::kSettling && !pause.slice().is_over());
  pause.give_up_budget();
  continue_evacuation(pause, pause.slice());
}

// What follows the end of a phase of marking is never worth a longer pause.
void continue_marking(Pause& pause, const TimeSlice& slice) {
  const Marking::Phase phase = gc.marking.phase();
  do {
    gc.old_cycle.advance(slice);
  } while (gc.marking.phase() == phase && !slice.is_over());
  publish_phase();
  if (gc.marking.phase() == Marking::Phase::kUnloading) pause.verify("after");
}

// An evacuation that will far outlast the pause's budget might as well end the pause at once.
void run_evacuation(Pause& pause, Cause cause, void (*adjust)(EvacuationPlan&) = nullptr) {
  begin_evacuation(pause, cause, adjust);
  if (gc.sizing.evacuation_work_nanos() > 8 * Pause::kBudgetNanos) pause.give_up_budget();
  continue_evacuation(pause, pause.slice());
  if (!options().concurrent_collection) finish_traces(pause);
}

const char* purpose_of_next_pause() {
  if (gc.evacuation.is_active()) return "Young End";
  if (gc.marking.phase() == Marking::Phase::kTracing) return "Mark End";
  return gc.marking.phase() == Marking::Phase::kClearing ? "Clear End" : "Young";
}

void take_awaited_pause(Thread& thread) {
  if (!gc.evacuation.is_active()) regions.pretouch_next(kRegionsFilledInPause);
  Pause pause{thread, purpose_of_next_pause()};
  if (gc.evacuation.is_active()) return end_evacuation_phase(pause);
  if (gc.marking.phase() != Marking::Phase::kIdle) return continue_marking(pause, pause.slice());
  if (!gc.old_cycle.wants_evacuation()) gc.old_cycle.advance(pause.slice());
  if (!gc.old_cycle.wants_evacuation()) return;
  run_evacuation(pause, gc.old_cycle.cause());
}

}  // namespace

void start_collector() {
  vm_descriptor().heap.forwarding = &to_space.forwarding;
  to_space.forget_promotion_region();
  mutator_space.reset();
  gc.sizing.reset();
  mutator_space.start_new_eden(gc.sizing.eden_budget());
  reset_statistics();
}

void publish_phase() {
  const bool is_marking = gc.marking.phase() != Marking::Phase::kIdle;
  atomic_exchange(vm_descriptor().heap.phase,
                  is_marking ? CollectorPhase::kMarking : CollectorPhase::kIdle);
}

Progress help_collect(Thread& thread, int64_t deadline, uint32_t workers) {
  const uint64_t pauses = pause_count();
  const Progress progress = take_step({&thread, deadline, workers});
  if (progress != Progress::kNeedsPause) return progress;
  const ThreadListScope turn{thread};
  if (pause_count() == pauses) take_awaited_pause(thread);
  return Progress::kMade;
}

void collect_young(Thread& thread, Cause cause, void (*adjust)(EvacuationPlan&)) {
  regions.pretouch_next(kRegionsFilledInPause);
  Pause pause{thread, "Young"};
  run_evacuation(pause, cause, adjust);
}

void finish_traces(Pause& pause) {
  const TimeSlice slice = Pause::endless_slice();
  if (gc.evacuation.is_active()) continue_evacuation(pause, slice);
  while (gc.marking.phase() != Marking::Phase::kIdle) {
    update_barriers();
    continue_marking(pause, slice);
  }
  update_barriers();
}

void finish_concurrent_work(Thread& thread) {
  BROMO_ASSERT(world_is_stopped());
  if (!gc.evacuation.is_active() && gc.marking.phase() == Marking::Phase::kIdle) return;
  Pause pause{thread, "Finish"};
  finish_traces(pause);
}

}  // namespace bromo::heap
