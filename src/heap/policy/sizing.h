// How much memory the heap uses between collections. The size follows the live data and what
// collecting costs; the maximum size only caps it.
#pragma once

#include "heap/evacuation/evacuation_plan.h"
#include "heap/roots/references.h"

namespace bromo::heap {

// Every size is a number of regions. Events are reported in pauses, or in steps that only one
// thread takes at a time.
inline constexpr uint32_t kMaxTenuringAge = 6;

class Sizing {
 public:
  constexpr Sizing() = default;
  // Resets the policy for an empty heap.
  void reset();

  // --- The young generation

  // How many regions the program may fill before the next evacuation.
  size_t eden_budget() const;
  EvacuationPlan plan_evacuation(Cause cause);
  // How many regions will stay free if an evacuation of the young generation begins now.
  size_t room_beside_copies() const;
  // Returns how many regions the program may fill before this evacuation has to be over.
  size_t evacuation_begins(const EvacuationPlan& plan);
  void evacuation_ended(const EvacuationPlan& plan, const EvacuationOutcome& outcome);
  // The work that the next evacuation is likely to take.
  int64_t evacuation_work_nanos() const { return young_work_nanos_; }

  // --- The old generation

  bool old_cycle_is_due() const;
  SoftPolicy soft_policy() const;
  void old_cycle_begins();
  void old_cycle_ended(int64_t work_nanos);
  void full_collection_begins() { old_cycle_begins(); }
  void full_collection_ended();
  // How many regions the heap is expected to use by the next old cycle.
  size_t expected_demand() const { return old_limit() + eden_budget(); }

  // The GC overhead limit: whether pauses and stalls have lately taken nearly all the time, and
  // full collections freed next to nothing.
  bool is_thrashing() const { return futile_collections_ >= kMaxFutileCollections; }
  void forgive_thrashing() { futile_collections_ = 0; }

  // --- Any thread may ask these.

  // The allocation pacing pressure: from 0, while the collections in progress will end in time, to
  // just below 1.
  double pressure(bool is_evacuating) const;
  bool is_nearly_full() const;
  int64_t nanos_since_old_cycle() const { return os::monotonic_nanos() - old_end_nanos_; }
  // Metadata's growth since the last marking, as a share of what is allowed. Above 1, another
  // marking is due.
  double metadata_growth() const;
  int64_t old_cycle_work_nanos() const { return load_relaxed(old_work_nanos_); }

 private:
  static constexpr uint32_t kMaxFutileCollections = 5;

  bool is_dense() const;
  double copied_share() const;
  size_t old_size() const;
  size_t old_limit() const;
  void adapt_eden();
  void consider_direct_promotion(const EvacuationPlan& plan, double promoted_share);
  void choose_tenuring_age(const EvacuationOutcome& outcome);

  double eden_target_ = 0;
  double eden_demand_ = 0;     // The share of time that evacuations take, times eden's size.
  double survival_rate_ = 0;   // The share of the last eden that survived.
  double worst_survival_ = 0;  // Like `survival_rate_`, but falls slowly.
  uint32_t tenuring_age_ = 0;
  uint32_t direct_promotions_ = 0;  // This many more evacuations promote every survivor.
  size_t survivor_bytes_ = 0;
  size_t last_promotion_ = 0;
  size_t filled_eden_ = 0;
  size_t all_edens_ = 0;
  bool eden_is_representative_ = false;
  int64_t eden_start_nanos_ = 0;
  int64_t eden_nanos_ = 0;
  int64_t young_work_nanos_ = 0;

  size_t live_ = 0;  // After the last old cycle or full collection.
  size_t headroom_ = 0;
  size_t metadata_bytes_ = 0;
  double metadata_fullness_ = 0;
  size_t size_at_snapshot_ = 0;
  size_t growth_during_cycle_ = 0;
  bool is_cycling_ = false;
  double old_pressure_ = 0;
  int64_t old_start_nanos_ = 0;
  int64_t old_end_nanos_ = 0;
  int64_t old_work_nanos_ = 0;
  int64_t full_end_nanos_ = 0;
  int64_t delay_nanos_at_full_ = 0;  // All pauses and stalls up to the last full collection.
  uint32_t futile_collections_ = 0;
};

}  // namespace bromo::heap
