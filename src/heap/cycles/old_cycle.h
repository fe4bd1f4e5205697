// Collecting the old generation while the program runs, and young collections come and go.
#pragma once

#include "heap/evacuation/candidates.h"
#include "heap/heap.h"

namespace bromo::heap {

class Marking;
class PromotedOwners;
class Sizing;

class OldCycle : Immovable {
 public:
  enum class Phase : uint8_t {
    kIdle,
    kDue,          // The next evacuation takes the snapshot.
    kSnapshot,     // That one is in progress. It leaves nothing young that is as old as itself.
    kMarking,      // See marking.h.
    kReclaiming,   // Freeing the regions in which nothing lives.
    kRemembering,  // See candidates.h.
    kEvacuating,   // Each evacuation takes a batch along.
  };

  constexpr OldCycle(Marking& marking, Sizing& sizing, PromotedOwners& promoted_owners)
      : marking_{marking}, sizing_{sizing}, promoted_owners_{promoted_owners} {}

  Phase phase() const { return load_acquire(phase_); }
  Cause cause() const { return cause_; }
  bool wants_evacuation() const { return phase() == Phase::kDue || phase() == Phase::kEvacuating; }
  // Whether any number of threads may call `advance` at once.
  bool takes_help() const;
  // Counts the snapshots, and the cycles that have ended or been abandoned.
  uint64_t begun_count() const { return load_acquire(begun_count_); }
  uint64_t ended_count() const { return load_acquire(ended_count_); }

  // Any thread may ask. It does nothing if one is under way.
  void request(Cause cause);

  // These two come before and after each evacuation.
  void contribute_to(EvacuationPlan& plan);
  void evacuation_ended();

  // No evacuation is in progress. kDone means that there is no cycle.
  Progress advance(const TimeSlice& slice);
  // For a full collection, which first brings any marking to its end.
  void abandon();

 private:
  Progress take_step(const TimeSlice& slice);
  void reclaim(RegionIndex region);
  Progress reclaim_some(const TimeSlice& slice);
  bool choose_candidates();
  void enter(Phase phase) { store_release(phase_, phase); }
  void end();

  Marking& marking_;
  Sizing& sizing_;
  PromotedOwners& promoted_owners_;
  Phase phase_ = Phase::kIdle;
  Cause cause_ = Cause::kAllocation;
  Candidates candidates_;
  RegionIndex next_reclaimed_{};
  bool has_new_candidates_ = false;
  uint32_t fruitless_evacuations_ = 0;  // In a row.
  int64_t work_nanos_ = 0;
  uint64_t begun_count_ = 0;
  uint64_t ended_count_ = 0;
};

}  // namespace bromo::heap
