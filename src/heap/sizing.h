// How much memory the heap uses between collections. It follows the live data and what collecting
// costs; the maximum size only caps it.
#pragma once

#include "heap/young_collection.h"

namespace bromo::heap {

// Kept free, so that an OutOfMemoryError can have a stack trace.
inline constexpr size_t kEmergencyRegions = 1;

// Every size is a number of regions.
class Sizing {
 public:
  struct Pause {
    int64_t start_nanos;
    int64_t end_nanos;
    size_t used_before;
    size_t used_after;
  };

  constexpr Sizing() = default;
  Sizing(size_t capacity, size_t initial, int64_t now);

  // How many the program may fill before the next young collection.
  size_t eden_budget() const { return eden_budget_; }
  YoungPlan young_plan() const;
  // How many free ones it expects to use before the next full collection.
  size_t expected_demand() const { return eden_budget_ + (old_limit_ - live_); }

  bool needs_full_collection() const { return needs_full_; }
  // The last few full collections took nearly all the time, and freed next to nothing.
  bool is_thrashing() const { return futile_collections_ >= kMaxFutileCollections; }
  void forgive_thrashing() { futile_collections_ = 0; }

  void after_young(const Pause& pause, size_t eden_used, const YoungOutcome& outcome);
  void after_full(const Pause& pause);

 private:
  static constexpr uint32_t kMaxFutileCollections = 5;

  void adapt_eden(const Pause& pause);
  void choose_tenuring_age(const YoungOutcome& outcome);
  void set_old_limit(size_t headroom);
  void set_eden_budget(size_t used);

  size_t capacity_ = 0;
  size_t initial_ = 0;

  double eden_target_ = 0;
  double young_cost_ = 0;     // The recent share of time that young collections take.
  double survival_rate_ = 0;  // Of eden. It rises at once and falls slowly.
  size_t eden_budget_ = 0;
  uint32_t tenuring_age_ = 0;
  int64_t last_end_nanos_ = 0;

  size_t live_ = 0;  // After the last full collection.
  size_t old_limit_ = 0;
  int64_t last_full_end_nanos_ = 0;
  uint32_t futile_collections_ = 0;
  bool needs_full_ = false;
};

}  // namespace bromo::heap
