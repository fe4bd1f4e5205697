#include "heap/evacuation/evacuation.h"

#include <optional>

#include "heap/space/cards.h"
#include "heap/work/workers.h"

namespace bromo::heap {
namespace {

constexpr int64_t kEffortOfCleanRegion = 4;
constexpr uint32_t kRegionsPerClaim = 8;

}  // namespace

Evacuation::Lease::Lease(Evacuation& evacuation, bool is_alone)
    : WorkerGroup<Copier>::Lease{evacuation.group_} {
  (*this)->prepare(evacuation.plan_.tenuring_age, is_alone);
}

// Code constants and strong roots are read without a barrier, so the pause must evacuate their
// objects.
void Evacuation::begin(EvacuationPlan plan) {
  plan_ = std::move(plan);
  cards.swap();
  from_space_.choose(plan_);
  to_space.open(plan_.survivor_regions, plan_.marking_role == MarkingRole::kMarksPromoted);
  outcome_ = {.eden_bytes = from_space_.eden_bytes()};
  next_carded_ = kFirstRegion;
  carded_limit_ = regions.used_limit();
  phase_ = Phase::kTracing;

  const Lease copier{*this, true};
  thread_roots_.begin(plan_, *copier);
  RootGroups groups = RootGroups::take_movable(RootStrength::kStrong);
  while (groups.visit_next([&](Ref& slot) { slot = copier->evacuate(slot); })) {
  }
  if (hooks.visit_movable_constants != nullptr) {
    hooks.visit_movable_constants([&](Ref& slot) {
      slot = copier->evacuate(slot);
      return is_movable(slot);
    });
  }
}

bool Evacuation::find_cards(Copier& copier) {
  if (load_relaxed(next_carded_) >= carded_limit_) return false;
  const RegionIndex first{fetch_add(next_carded_, kRegionsPerClaim)};
  const RegionIndex end = std::min(first + kRegionsPerClaim, carded_limit_);
  for (RegionIndex region = first; region < end; ++region) {
    if (!holds_old_objects(region)) continue;
    copier.charge(kEffortOfCleanRegion);
    cards.take(region, plan_.batch.bit, [&](Address card) { copier.add_card(card); });
  }
  return true;
}

Progress Evacuation::trace(const TimeSlice& slice) {
  Lease copier{*this, slice.is_alone()};
  return copier.work(slice,
                     [&] { return thread_roots_.visit_next(*copier) || find_cards(*copier); });
}

void Evacuation::end_trace() {
  for (const auto& copier : group_.workers()) clearing_.adopt(copier->discovered);
  {
    const Lease copier{*this, true};
    if (clearing_.revive_finalizable(&survivor_of,
                                     [&](Ref object) { return copier->evacuate(object); }))
      return;
  }
  for (const auto& copier : group_.workers()) copier->report(outcome_);
  ToSpace::close();
  group_.dismiss();
  clearing_.begin(TraceKind::kEvacuation, RootGroups::take_movable(RootStrength::kWeak));
  phase_ = Phase::kClearing;
}

Progress Evacuation::advance(const TimeSlice& slice) {
  if (phase() == Phase::kTracing) {
    const Progress progress =
        run_with_helpers(slice, [&](const TimeSlice& part) { return trace(part); });
    if (progress != Progress::kNeedsPause || !slice.is_in_pause()) return progress;
    end_trace();
  } else if (phase() == Phase::kClearing) {
    if (!clearing_.advance(&survivor_of, slice)) return Progress::kMade;
    if (!slice.is_in_pause()) return Progress::kNeedsPause;
    phase_ = Phase::kSettling;
  } else {
    do {
      if (!from_space_.settle_next()) return Progress::kDone;
    } while (!slice.is_over());
  }
  return Progress::kMade;
}

Ref Evacuation::forward(Ref object) {
  const Ref known = survivor_of(object);
  if (!known.is_null() || phase() != Phase::kTracing) return known;
  // The thread copies only what it needs, and leaves the copy's slots to the workers.
  return Lease(*this, false)->evacuate(object);
}

// Once the trace is over, every strong slot has been healed.
void Evacuation::heal(std::span<Ref> slots) {
  if (phase() != Phase::kTracing) return;
  std::optional<Lease> copier;
  for (Ref& slot : slots) {
    const Ref object = load_acquire(slot);
    Ref survivor = survivor_of(object);
    if (survivor.is_null() && !object.is_null()) {
      if (!copier) copier.emplace(*this, false);
      survivor = (*copier)->evacuate(object);
    }
    heal_slot(slot, object, survivor);
  }
}

// A visit reaches no safepoint and takes only leaf locks, so waiting for a visit cannot deadlock.
// Race: a worker visits the last frames of an owner that runs on. Each side stores and then loads,
// so either the worker sees that the owner has run, or the owner sees kAllOld.
Address Evacuation::process_stack(Thread& owner, Address fp) {
  atomic_exchange(owner.holds_movable_roots, true);
  for (;;) {
    const RootStatus status = load_acquire(owner.root_status);
    if (status == RootStatus::kInUse || status == RootStatus::kAllOld) break;
    if (const Address visited = load_acquire(owner.last_visited_fp); visited >= fp) return visited;
    if (status == RootStatus::kBeingVisited) {
      os::yield();
    } else {
      const Lease copier{*this, false};
      thread_roots_.visit_some_frames(owner, *copier);
    }
  }
  store_relaxed(owner.root_status, RootStatus::kInUse);
  return Thread::kAllFrames;
}

}  // namespace bromo::heap
