#include "heap/evacuation/from_space.h"

#include "heap/space/cards.h"

namespace bromo::heap {
namespace {

// Clears the start bits of the objects that moved or died, and StaysBit in the rest. Threads may be
// locking or hashing the objects that stayed.
void forget_all_but_stayers(RegionIndex region) {
  for_each_object_in(region, [](Ref object) {
    const Header header = load_relaxed(object.header());
    if (header.is_forwarded() || !StaysBit::decode(header.word())) {
      regions.object_starts.remove(object);
    } else {
      fetch_and(object.field<uint32_t>(0), ~StaysBit::kMask);
    }
  });
}

// A large primitive array needs no scan, and while it is young it can die in any collection. But it
// also keeps the load barrier's floor down while the old generation grows past it.
bool may_stay_young(Ref large) {
  return class_of(large).kind == ClassKind::kPrimitiveArray &&
         AgeBits::decode(load_relaxed(large.header()).word()) < kMaxAge;
}

}  // namespace

void FromSpace::add(RegionIndex region, RegionKind kind) {
  unsettled_.push_back(region);
  regions[region].live_bytes = 0;
  regions.set_kind(region, kind);
  floor_ = std::min(floor_, Ref::at(start_of(region)).bits() - 1);
}

void FromSpace::choose(const EvacuationPlan& plan) {
  using enum RegionKind;
  eden_bytes_ = 0;
  floor_ = kNothingMoves;
  marking_role_ = plan.marking_role;
  size_t old_count = 0;
  regions.for_each_used([&](RegionIndex region) {
    const RegionKind kind = regions.kind(region);
    if (!is_young(kind)) {
      old_count += regions.span(region);
      return;
    }
    if (kind == kEden) eden_bytes_ += regions[region].top - start_of(region);
    const bool stays = regions[region].pin_count != 0 || (kind == kEden && plan.eden_stays);
    add(region, kind == kYoungLarge ? kStayingLarge : stays ? kStaying : kFromYoung);
  });
  // What is allocated or copied below the floor never takes the load barrier's slow path. So the
  // young generation moves down with each evacuation, until it meets the old.
  if (!unsettled_.empty()) regions.prefer_for_young({kFirstRegion + old_count, unsettled_.front()});
  for (const RegionIndex region : plan.batch.regions) {
    if (regions[region].pin_count == 0) {
      add(region, kFromOld);
    } else {
      regions.set_kind(region, kOld);
    }
  }
}

bool FromSpace::settle_next() {
  if (unsettled_.empty()) {
    regions.prefer_for_young({});
    return false;
  }
  const RegionIndex region = unsettled_.back();
  unsettled_.pop_back();
  const RegionKind kind = regions.kind(region);
  const Ref first_object = Ref::at(start_of(region));
  if (regions[region].live_bytes == 0) {
    if (kind == RegionKind::kFromOld) {
      regions.object_starts.clear(start_of(region), regions[region].top);
    }
    regions.free(region);
  } else if (kind == RegionKind::kStayingLarge && marking_role_ != MarkingRole::kTakesSnapshot &&
             may_stay_young(first_object)) {
    fetch_add(first_object.field<uint32_t>(0), AgeBits::encode(1));
    regions.set_kind(region, RegionKind::kYoungLarge);
    regions.object_starts.remove(first_object);
  } else {
    promote_in_place(region);
  }
  return true;
}

// The trace has given each live object its start bit.
void FromSpace::promote_in_place(RegionIndex region) const {
  const RegionKind kind = regions.kind(region);
  const Address start = start_of(region);
  cards.clean_swapped_out(region, regions.span(region));
  if (is_from_space(kind)) forget_all_but_stayers(region);
  if (marking_role_ == MarkingRole::kMarksPromoted) {
    regions.marks.copy_from(regions.object_starts, start,
                            is_large(kind) ? start + 1 : regions[region].top);
  }
  regions.set_kind(region, is_large(kind) ? RegionKind::kOldLarge : RegionKind::kOld);
}

}  // namespace bromo::heap
