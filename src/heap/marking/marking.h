// Snapshot-at-the-beginning (SATB) marking: of the old generation while the program runs, or of the
// whole heap while the program is stopped.
//
//   snapshot  the caller shades what the threads hold
//   tracing   the marking barrier shades each value that is overwritten, so all that was reachable
//             at the snapshot gets marked; what is newer counts as live
//   pause     the trace is over: the marks become the start bits, and dead objects cease to exist
//   clearing  weak references, weak roots, code and classes; the weak barrier gives null for
//             dead objects
//   pause     no thread holds a dead object or class any more
//   unloading the dead classes are freed
//
// No step of marking overlaps an evacuation, so a marker never sees from-space.
#pragma once

#include "heap/marking/marker.h"
#include "layout/frames/frame_walker.h"

namespace bromo::heap {

class Marking : Immovable {
 public:
  enum class Phase : uint8_t { kIdle, kTracing, kClearing, kUnloading };

  constexpr Marking() = default;

  Phase phase() const { return load_acquire(phase_); }

  // The world is stopped.
  void begin(MarkingPlan plan);
  // Resets each region's `live_bytes`. Call it between `begin` and the first step, while no
  // evacuation is promoting.
  static void forget_live_bytes();
  // While marking is tracing, any number of threads may call this at once; otherwise only one.
  // After kDone the regions' `live_bytes` are right, and `Regions::marks` is the caller's to
  // discard.
  Progress advance(const TimeSlice& slice);

  // Marks an object that is being traced, and appends it to `shaded` unless it was marked before.
  // `shaded` must then be handed over to be scanned. A thread's `overwritten` is handed over at the
  // latest by the pause that ends the trace.
  static void shade(Ref object, std::vector<Ref>& shaded) {
    if (!regions.marks.contains(object) && regions.marks.add_atomically(object)) {
      shaded.push_back(object);
    }
  }
  // Keeps the class and the code of the frame's method alive.
  static void shade_running_method(const Frame& frame, std::vector<Ref>& shaded);
  void hand_over(std::vector<Ref>& shaded);

  // Null counts as live. The answer is final once the trace is over.
  bool is_live(Ref object) const {
    const HeapBitmap& bits = phase() == Phase::kTracing ? regions.marks : regions.object_starts;
    return !plan_.traces(object) || bits.contains(object);
  }

  // How many phantom and final references the last marking found dead.
  size_t dead_owner_count() const { return dead_owner_count_; }

 private:
  auto survivors() const {
    return [this](Ref object) { return is_live(object) ? object : Ref{}; };
  }
  auto liveness() const {
    return [this](Ref object) { return is_live(object); };
  }

  Progress trace(const TimeSlice& slice);
  bool find_roots(Marker& marker);
  bool find_last_roots();
  void end_trace();
  Progress clear(const TimeSlice& slice);

  Phase phase_ = Phase::kIdle;
  MarkingPlan plan_{};
  WorkerGroup<Marker> group_;
  RootGroups roots_;
  Clearing clearing_;
  size_t dead_owner_count_ = 0;
  bool needs_root_classes_ = false;
  bool needs_sweep_ = false;
};

}  // namespace bromo::heap
