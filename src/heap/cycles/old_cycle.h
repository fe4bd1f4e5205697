// The concurrent collection of the old generation, during which young collections come and go.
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
    kSnapshot,     // The snapshot's evacuation is in progress. It promotes every survivor.
    kMarking,      // See marking.h.
    kReclaiming,   // Freeing the regions in which nothing lives.
    kRemembering,  // Building the candidates' remembered sets: see candidates.h.
    kEvacuating,   // Mixed collections: each evacuation also empties a batch.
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

  // Requests a cycle, from any thread. Does nothing if a cycle is under way.
  void request(Cause cause);

  // `contribute_to` is called before each evacuation, and `evacuation_ended` after it.
  void contribute_to(EvacuationPlan& plan);
  void evacuation_ended();

  // Takes a step of the cycle, while no evacuation is in progress. Returns kDone if there is no
  // cycle.
  Progress advance(const TimeSlice& slice);
  // Abandons the cycle for a full collection, which has first brought any marking to its end.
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
  uint32_t fruitless_evacuations_ = 0;  // Evacuations in a row that had no batch.
  int64_t work_nanos_ = 0;
  uint64_t begun_count_ = 0;
  uint64_t ended_count_ = 0;
};

}  // namespace bromo::heap
