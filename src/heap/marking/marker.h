// One worker of a marking trace. A task is an object that is marked and not yet scanned (grey).
#pragma once

#include "heap/roots/references.h"
#include "heap/space/mark_cache.h"
#include "heap/space/regions.h"
#include "heap/work/work_pool.h"

namespace bromo::heap {

struct MarkingPlan {
  bool includes_young;  // If false, young objects are newer than the snapshot, and count as live.
  SoftPolicy soft_policy;

  // Whether this marking traces the object. False for null, whose region is free.
  bool traces(Ref object) const {
    const RegionKind kind = regions.kind_of(object);
    if (kind == RegionKind::kOld) [[likely]]
      return true;
    return is_old(kind) || (includes_young && is_young(kind));
  }
};

class alignas(64) Marker : Immovable {
 public:
  // Accepts any reference, null included. A `drain` must follow within the same step.
  void mark(Ref object);
  void mark_class(const Class* type) {
    if (type != nullptr) mark(load_acquire(type->mirror));
  }

  void drain(int32_t effort);
  // Adds the bytes that this marker found to the regions' `live_bytes`. Called when the trace is
  // over.
  void report() const;

  MarkingPlan plan{};
  TaskStack stack;
  Discovered discovered;

 private:
  void mark_inline(Ref object);
  int32_t scan(Ref object);
  int32_t scan(Ref object, Header header, const Class& type);
  int32_t scan_rare(Ref object, Header header, const Class& type);
  int32_t mark_all(std::span<Ref> slots);
  void scan_mirror(Ref mirror);
  void scan_referent(Ref reference, const Class& type);

  MarkCache marks_{regions.marks};
  // Classes whose mirrors are marked, by the low bits of their ids.
  std::array<const Class*, 64> marked_classes_{};
  std::vector<uint32_t> live_bytes_ = std::vector<uint32_t>(regions.limit() - kFirstRegion);
};

}  // namespace bromo::heap
