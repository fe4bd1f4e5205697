#include "heap/cycles/pause.h"

#include "base/log/log.h"
#include "heap/cycles/collector_state.h"
#include "heap/cycles/verification.h"
#include "heap/policy/statistics.h"
#include "heap/work/wakeups.h"
#include "heap/work/workers.h"
#include "threads/tool_hooks.h"

namespace bromo::heap {
namespace {

constinit uint64_t begun_pauses = 0;

int64_t deadline_of_pause(int64_t start) {
  // Whoever has stopped the world already expects to find the heap at rest afterwards.
  if (world_is_stopped() || !options().concurrent_collection) return os::kNoDeadline;
  if (options().stress_concurrent_cycles) return start;
  // A stress collection then happens at the same place in each run.
  return options().stress_collect ? os::kNoDeadline : start + Pause::kBudgetNanos;
}

}  // namespace

uint64_t pause_count() { return load_acquire(begun_pauses); }

void give_barriers_to(Thread& thread) {
  thread.card_table = barrier_state.card_table;
  thread.region_kinds = regions.kind_table();
  thread.forwarding_floor = barrier_state.forwarding_floor;
  thread.barriers = barrier_state.armed;
}

void update_barriers() {
  barrier_state.forwarding_floor = gc.evacuation.forwarding_floor();
  barrier_state.armed = (barrier_state.forwarding_floor != kNothingMoves ? kLoadBarrier : 0) |
                        (gc.marking.phase() == Marking::Phase::kTracing ? kMarkingBarrier : 0) |
                        (gc.marking.phase() == Marking::Phase::kClearing ? kClearingBarrier : 0);
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    give_barriers_to(*thread);
  }
}

Pause::Pause(Thread& thread, const char* purpose)
    : turn_{thread},
      purpose_{purpose},
      start_nanos_{record_holdup_start(Holdup::kPause)},
      deadline_{deadline_of_pause(start_nanos_)},
      stop_{std::in_place, thread, "collection", WorldStop::Frames::kAsTheyAre},
      stopped_nanos_{os::monotonic_nanos()} {
  fetch_add(begun_pauses, 1);
  notify_tools(tool_hooks.collection_started);
}

Pause::~Pause() {
  update_barriers();
  notify_tools(tool_hooks.collection_finished);
  const int64_t end_nanos = record_holdup_end(Holdup::kPause);
  stop_.reset();
  if (gc.evacuation.is_active() || gc.old_cycle.phase() != OldCycle::Phase::kIdle)
    wake_background();

  log(LogTag::kGcPause, "Pause {} {:.3f}ms, {:.3f}ms of it to stop", purpose_,
      os::to_millis(end_nanos - start_nanos_), os::to_millis(stopped_nanos_ - start_nanos_));
  publish_collections();
}

TimeSlice Pause::endless_slice() { return {.workers = worker_count()}; }

TimeSlice Pause::slice() const {
  return deadline_ == os::kNoDeadline ? endless_slice() : TimeSlice{.deadline = deadline_};
}

void Pause::give_up_budget() {
  if (deadline_ != os::kNoDeadline) deadline_ = start_nanos_;
}

// While marking is clearing, weak slots and dead code still lead to objects that no longer exist.
void Pause::verify(const char* when) {
  if (!options().verify_heap || gc.marking.phase() == Marking::Phase::kClearing) return;
  const int64_t start = os::monotonic_nanos();
  verify_heap(when);
  if (deadline_ != os::kNoDeadline) deadline_ += os::monotonic_nanos() - start;
}

}  // namespace bromo::heap
