// The Java heap is cut into regions. A region's index is its address divided by the region size, so
// null and everything below the heap lie in regions that are always free.
#pragma once

#include "layout/object.h"

namespace bromo {

inline constexpr Address kHeapBase = 2 * kGiB;
inline constexpr Address kHeapLimit = 32 * kGiB;

inline constexpr uint32_t kRegionShift = 19;
inline constexpr size_t kRegionBytes = size_t{1} << kRegionShift;

// An object of this size or more has whole regions to itself. No other crosses a region's end.
inline constexpr size_t kLargeObjectBytes = kRegionBytes / 2;

using RegionIndex = uint32_t;
inline constexpr RegionIndex kNoRegion = 0;
inline constexpr RegionIndex kFirstRegion = kHeapBase >> kRegionShift;
inline constexpr RegionIndex kRegionLimit = kHeapLimit >> kRegionShift;

constexpr RegionIndex region_of(Address address) {
  return static_cast<RegionIndex>(address >> kRegionShift);
}
constexpr RegionIndex region_of(Ref object) { return region_of(object.address()); }
constexpr Address start_of(RegionIndex region) { return Address{region} << kRegionShift; }
constexpr size_t regions_for(size_t bytes) { return (bytes + kRegionBytes - 1) >> kRegionShift; }

// The order matters: see the predicates below.
enum class RegionKind : uint8_t {
  kFree,
  kOld,
  kOldLarge,
  kLargeTail,  // The second or a later region of a large object.
  kSliding,    // During a full collection: its objects are moving.
  kSurvivor,   // A young collection turns these into kEden, and copies into new ones.
  kYoungLarge,
  kPinned,  // During a young collection: kEden, but its objects stay.
  kEden,
};

constexpr bool is_young(RegionKind kind) { return kind >= RegionKind::kSurvivor; }
// Whether the young collection in progress decides the fate of the region's objects.
constexpr bool is_collected(RegionKind kind) { return kind > RegionKind::kSurvivor; }
constexpr bool is_large(RegionKind kind) {
  return kind == RegionKind::kOldLarge || kind == RegionKind::kYoungLarge;
}

struct Region {
  Address top;    // Where its objects end; for a large object, that may be in a later region.
  uint32_t salt;  // For identity hashes. It changes only when the region is freed.
  uint32_t pin_count;
  uint32_t live_bytes;           // Found by marking. Not kept for a large object.
  RegionIndex next_destination;  // The region that compaction fills after this one.
  bool is_committed;             // Otherwise it reads as zero and costs no memory.
  bool is_retained;              // During a young collection: a live object stays in it.
};

}  // namespace bromo
