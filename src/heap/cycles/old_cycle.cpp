#include "heap/cycles/old_cycle.h"

#include "heap/marking/marking.h"
#include "heap/policy/pool_usage.h"
#include "heap/policy/promoted_owners.h"
#include "heap/policy/sizing.h"
#include "heap/policy/statistics.h"
#include "heap/space/to_space.h"
#include "heap/work/work_log.h"
#include "heap/work/workers.h"

namespace bromo::heap {
namespace {

void free_dead(RegionIndex region) {
  count_reclaimed(region);
  regions.free(region);
}

}  // namespace

bool OldCycle::takes_help() const {
  return phase() == Phase::kRemembering ||
         (phase() == Phase::kMarking && marking_.phase() == Marking::Phase::kTracing);
}

// The caller is running, so no pause can read the cause between the two stores.
void OldCycle::request(Cause cause) {
  if (compare_and_set(phase_, Phase::kIdle, Phase::kDue)) cause_ = cause;
}

void OldCycle::contribute_to(EvacuationPlan& plan) {
  if (phase_ == Phase::kDue) {
    ++begun_count_;
    work_nanos_ = 0;
    fruitless_evacuations_ = 0;
    sizing_.old_cycle_begins();
    marking_.begin({.includes_young = false, .soft_policy = sizing_.soft_policy()});
    plan.marking_role = MarkingRole::kTakesSnapshot;
    plan.tenuring_age = 0;
    plan.visits_idle_threads = true;
    enter(Phase::kSnapshot);
  } else if (marking_.phase() == Marking::Phase::kTracing) {
    plan.marking_role = MarkingRole::kMarksPromoted;
  } else if (phase_ == Phase::kEvacuating) {
    plan.batch = candidates_.take_batch(sizing_.room_beside_copies() * kRegionBytes * 2 / 3);
    plan.visits_idle_threads = std::exchange(has_new_candidates_, false);
    // Without a batch the evacuation still frees eden, which may make room for a batch.
    fruitless_evacuations_ = plan.batch.regions.empty() ? fruitless_evacuations_ + 1 : 0;
  }
}

void OldCycle::evacuation_ended() {
  if (phase() == Phase::kSnapshot) {
    Marking::forget_live_bytes();
    enter(Phase::kMarking);
  } else if (phase() == Phase::kEvacuating &&
             (!candidates_.has_batches() || fruitless_evacuations_ > 1)) {
    candidates_.abandon();
    end();
  }
}

Progress OldCycle::advance(const TimeSlice& slice) {
  const WorkTimer timer{Collector::kOld};
  const int64_t start = os::monotonic_nanos();
  const Progress progress = take_step(slice);
  fetch_add(work_nanos_, os::monotonic_nanos() - start);
  return progress;
}

Progress OldCycle::take_step(const TimeSlice& slice) {
  switch (phase()) {
    case Phase::kIdle: return Progress::kDone;
    case Phase::kDue:
    case Phase::kEvacuating: return Progress::kNeedsPause;
    case Phase::kSnapshot: BROMO_UNREACHABLE();
    case Phase::kReclaiming: return reclaim_some(slice);
    case Phase::kMarking:
      if (const Progress progress = marking_.advance(slice); progress != Progress::kDone) {
        return progress;
      }
      promoted_owners_.marking_ended(marking_.dead_owner_count());
      next_reclaimed_ = kFirstRegion;
      enter(Phase::kReclaiming);
      return Progress::kMade;
    case Phase::kRemembering:
      const Progress progress = run_with_helpers(
          slice, [&](const TimeSlice& part) { return candidates_.remember_references(part); });
      if (progress == Progress::kNeedsPause && slice.is_in_pause()) enter(Phase::kEvacuating);
      return progress;
  }
  BROMO_UNREACHABLE();
}

void OldCycle::reclaim(RegionIndex region) {
  const RegionKind kind = regions.kind(region);
  const Region& record = regions[region];
  if (kind == RegionKind::kOldLarge) {
    if (!regions.object_starts.contains(Ref::at(start_of(region)))) return free_dead(region);
    regions.trim(region);
  } else if (kind == RegionKind::kOld && load_acquire(record.pin_count) == 0 &&
             region != to_space.promotion_region()) {
    if (load_relaxed(record.live_bytes) == 0) {
      free_dead(region);
    } else {
      regions.trim(region);
      if (!load_relaxed(record.holds_mirrors)) candidates_.offer(region);
    }
  }
}

Progress OldCycle::reclaim_some(const TimeSlice& slice) {
  constexpr uint32_t kRegionsPerCheck = 256;  // The marks of this many regions fill a huge page.
  while (next_reclaimed_ < regions.used_limit()) {
    const RegionIndex end = std::min(next_reclaimed_ + kRegionsPerCheck, regions.limit());
    regions.discard_marks(next_reclaimed_, end);
    while (next_reclaimed_ < end) reclaim(next_reclaimed_++);
    if (slice.is_over()) return Progress::kMade;
  }
  record_cleanup();
  if (choose_candidates()) {
    has_new_candidates_ = true;
    enter(Phase::kRemembering);
  } else {
    end();
  }
  return Progress::kMade;
}

// Evacuating any old region takes a pass over the whole old generation, which little garbage does
// not repay.
bool OldCycle::choose_candidates() {
  if (options().stress_concurrent_cycles) return candidates_.choose(1, 0);
  const bool is_thrifty = cause_ == Cause::kIdle || regions.free_count() < regions.allowance() / 3;
  const size_t least_garbage =
      std::max<size_t>(2, regions.used_count() / (is_thrifty ? 40 : 16)) * kRegionBytes;
  return candidates_.choose(is_thrifty ? 0.85 : 0.6, least_garbage);
}

void OldCycle::end() {
  sizing_.old_cycle_ended(work_nanos_);
  record_old_cycle_end();
  fetch_add(ended_count_, 1);
  enter(Phase::kIdle);
}

void OldCycle::abandon() {
  BROMO_ASSERT(marking_.phase() == Marking::Phase::kIdle && phase_ != Phase::kReclaiming);
  if (phase_ > Phase::kDue) {
    candidates_.abandon();
    end();
  }
  enter(Phase::kIdle);
}

}  // namespace bromo::heap
