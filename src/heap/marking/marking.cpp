#include "heap/marking/marking.h"

#include "heap/work/workers.h"
#include "layout/frames/frame_walker.h"
#include "layout/metadata/vm_descriptor.h"
#include "threads/safepoint.h"

namespace bromo::heap {
namespace {

// Calls `hook` until it returns false. Returns false if the slice is over first.
bool exhaust(bool (*hook)(), const TimeSlice& slice) {
  while (hook != nullptr && hook()) {
    if (slice.is_over()) return false;
  }
  return true;
}

}  // namespace

// Root tables have the SATB barrier, so they can be scanned after the pause.
void Marking::begin(MarkingPlan plan) {
  plan_ = plan;
  roots_ = RootGroups::all(RootStrength::kStrong);
  needs_root_classes_ = hooks.visit_root_classes != nullptr;
  phase_ = Phase::kTracing;
}

void Marking::forget_live_bytes() {
  regions.for_each_used([](RegionIndex region) {
    store_relaxed(regions[region].live_bytes, 0);
    store_relaxed(regions[region].holds_mirrors, false);
  });
}

void Marking::shade_running_method(const Frame& frame, std::vector<Ref>& shaded) {
  if (frame.kind == FrameKind::kEntry) return;
  if (frame.kind != FrameKind::kOptimized) shade(frame.header().method->keeper().mirror, shaded);
  if (frame.code != nullptr && frame.code->method != nullptr) {
    store_relaxed(frame.code->is_on_stack, true);
    shade(frame.code->method->keeper().mirror, shaded);
  }
}

void Marking::hand_over(std::vector<Ref>& shaded) {
  if (shaded.empty()) return;
  group_.add(shaded);
  shaded.clear();
}

bool Marking::find_roots(Marker& marker) {
  if (load_relaxed(needs_root_classes_) && atomic_exchange(needs_root_classes_, false)) {
    hooks.visit_root_classes([&](const Class& type) { marker.mark_class(&type); });
    return true;
  }
  return roots_.visit_next([&](Ref& slot) { marker.mark(slot); });
}

Progress Marking::trace(const TimeSlice& slice) {
  WorkerGroup<Marker>::Lease marker{group_};
  marker->plan = plan_;
  return marker.work(slice, [&] { return find_roots(*marker); });
}

// What code and finalizers keep alive depends on what else is alive. Returns false if they add
// nothing.
bool Marking::find_last_roots() {
  std::vector<Ref> shaded;
  const auto revive = [&](Ref object) {
    if (plan_.traces(object)) shade(object, shaded);
    return object;
  };
  if (hooks.mark_from_code != nullptr)
    hooks.mark_from_code(!plan_.includes_young, liveness(), revive);
  if (shaded.empty()) {
    for (const auto& marker : group_.workers()) clearing_.adopt(marker->discovered);
    clearing_.revive_finalizable(survivors(), revive);
  }
  const bool has_found = !shaded.empty();
  hand_over(shaded);
  return has_found;
}

void Marking::end_trace() {
  regions.adopt_marks();
  clearing_.begin(TraceKind::kMarking, RootGroups::all(RootStrength::kWeak));
  needs_sweep_ = true;
  phase_ = Phase::kClearing;
}

Progress Marking::clear(const TimeSlice& slice) {
  if (!clearing_.advance(survivors(), slice)) return Progress::kMade;
  if (std::exchange(needs_sweep_, false)) {
    for (const auto& marker : group_.workers()) marker->report();
    group_.dismiss();
    dead_owner_count_ = clearing_.take_cleanup_count();
    if (hooks.sweep_code != nullptr) hooks.sweep_code(liveness());
    if (hooks.unlink_dead_classes != nullptr) hooks.unlink_dead_classes(liveness());
  }
  if (!exhaust(hooks.forget_dead_classes, slice)) return Progress::kMade;
  if (!slice.is_in_pause()) return Progress::kNeedsPause;
  phase_ = Phase::kUnloading;
  return Progress::kMade;
}

Progress Marking::advance(const TimeSlice& slice) {
  if (phase() == Phase::kClearing) return clear(slice);
  if (phase() == Phase::kUnloading) {
    if (!exhaust(hooks.free_dead_classes, slice)) return Progress::kMade;
    store_release(phase_, Phase::kIdle);
    compare_and_set(vm_descriptor().heap.phase, CollectorPhase::kMarking, CollectorPhase::kIdle);
    return Progress::kDone;
  }
  if (slice.is_in_pause()) {
    for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
      hand_over(thread->overwritten);
    }
  }
  const Progress progress =
      run_with_helpers(slice, [&](const TimeSlice& part) { return trace(part); });
  if (progress != Progress::kNeedsPause) return progress;
  if (!slice.is_in_pause()) {
    if (hooks.pass_over_live_code != nullptr) hooks.pass_over_live_code(liveness());
    return Progress::kNeedsPause;
  }
  if (!find_last_roots()) end_trace();
  return Progress::kMade;
}

}  // namespace bromo::heap
