// The collection set: the regions that an evacuation collects, and what becomes of each afterwards.
#pragma once

#include "heap/evacuation/evacuation_plan.h"

namespace bromo::heap {

class FromSpace : Immovable {
 public:
  constexpr FromSpace() = default;

  // The world is stopped.
  void choose(const EvacuationPlan& plan);

  size_t eden_bytes() const { return eden_bytes_; }
  // No reference at or below this points into from-space.
  uint32_t floor() const { return floor_; }

  // Frees one region, or makes it old, once nothing refers to an original. Returns false if no
  // region was left.
  bool settle_next();

 private:
  void add(RegionIndex region, RegionKind kind);
  void promote_in_place(RegionIndex region) const;

  std::vector<RegionIndex> unsettled_;
  size_t eden_bytes_ = 0;
  uint32_t floor_ = 0;
  MarkingRole marking_role_ = MarkingRole::kNone;
};

}  // namespace bromo::heap
