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
  regions.for_each_used([&](RegionIndex region) {
    const RegionKind kind = regions.kind(region);
    if (!is_young(kind)) return;
    if (kind == kEden) eden_bytes_ += regions[region].top - start_of(region);
    const bool stays = regions[region].pin_count != 0 || (kind == kEden && plan.eden_stays);
    add(region, kind == kYoungLarge ? kStayingLarge : stays ? kStaying : kFromYoung);
  });
  for (const RegionIndex region : plan.batch.regions) {
    if (regions[region].pin_count == 0) {
      add(region, kFromOld);
    } else {
      regions.set_kind(region, kOld);
    }
  }
}

bool FromSpace::settle_next() {
  if (unsettled_.empty()) return false;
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
             class_of(first_object).kind == ClassKind::kPrimitiveArray) {
    // A large primitive array costs nothing to keep young, and can then die in any collection.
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
