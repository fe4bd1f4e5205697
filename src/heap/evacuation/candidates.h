// The collection set candidates: the sparse old regions that marking has found, from their choice
// until they are evacuated.
//
// Candidates form up to eight batches, so that each batch can be copied into the room that the
// earlier ones have left. An evacuation finds the old slots that lead to its batch through a
// remembered set of cards:
//   - one pass over the old generation remembers the slots that exist;
//   - a store dirties its card, and the next evacuation remembers the slot as it scans the card;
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
  // Picks the offered regions whose live share is at most `most_live`, if together they hold at
  // least `least_garbage` bytes of garbage. Returns false if it picks none.
  bool choose(double most_live, size_t least_garbage);
  bool has_batches() const { return !waiting_.empty(); }
  // Returns the next batch, or as much of it as fits, which may be nothing.
  Batch take_batch(size_t most_live_bytes);
  // Turns the remaining candidates back into ordinary old regions.
  void abandon();

  // Runs the pass that builds the remembered sets. Any number of threads may call this at once.
  Progress remember_references(const TimeSlice& slice);

 private:
  void form_batches();
  bool remember_next();

  std::vector<RegionIndex> offered_;
  std::vector<RegionIndex> waiting_;  // The next region to evacuate is at the back.

  RootGroups strong_roots_;
  RootGroups weak_roots_;
  Address next_stripe_ = 0;
  Address stripe_limit_ = 0;
  bool needs_constants_ = false;
};

}  // namespace bromo::heap
