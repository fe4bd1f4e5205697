// The sparse old regions that marking has found, from their choice until they are evacuated.
//
// They form up to eight batches, so that each can be copied into the room that the ones before it
// have left. An evacuation finds the old slots that lead to its batch through cards:
//   - one pass over the old generation remembers those that exist;
//   - a store dirties its card, and the next evacuation remembers the slot as it scans that;
//   - an evacuation remembers the slots of each object that it promotes or moves.
#pragma once

#include "heap/evacuation/evacuation_plan.h"
#include "heap/roots/root_groups.h"
#include "heap/work/time_slice.h"

namespace bromo::heap {

class Candidates : Immovable {
 public:
  constexpr Candidates() = default;

  // --- While no evacuation is in progress, and for one thread at a time.

  void offer(RegionIndex region) { offered_.push_back(region); }
  // Picks among the offered regions those with at most this share alive, if together they hold at
  // least `least_garbage` bytes of garbage. False if it picks none.
  bool choose(double most_live, size_t least_garbage);
  bool has_batches() const { return !waiting_.empty(); }
  // The next one, or as much of it as fits, which may be nothing.
  Batch take_batch(size_t most_live_bytes);
  // Those that are left become ordinary old regions again.
  void abandon();

  // The pass. Any number of threads may call this at once.
  Progress remember_references(const TimeSlice& slice);

 private:
  void form_batches();
  bool remember_next();

  std::vector<RegionIndex> offered_;
  std::vector<RegionIndex> waiting_;  // The next is the last.

  RootGroups strong_roots_;
  RootGroups weak_roots_;
  Address next_stripe_ = 0;
  Address stripe_limit_ = 0;
  bool needs_constants_ = false;
};

}  // namespace bromo::heap
