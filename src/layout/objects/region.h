// The Java heap is cut into regions. A region's index is its offset in the VM's window divided by
// the region size, so null and everything below the heap lie in regions that are always free.
#pragma once

#include "base/index.h"
#include "layout/objects/object.h"

namespace bromo {

// Offsets in the window: the heap's start, and the end of what references reach.
inline constexpr size_t kHeapOffset = 2 * kGiB;
constexpr size_t heap_limit(size_t reference_scale) { return reference_scale << 32; }
inline constexpr size_t kHeapLimit = heap_limit(kCoarsestAlignment);

inline Address heap_start() { return window_base + kHeapOffset; }

inline constexpr uint32_t kRegionShift = 19;
inline constexpr size_t kRegionBytes = size_t{1} << kRegionShift;

// An object of this size or more is large (humongous), and has whole regions to itself. No other
// object crosses a region's end.
inline constexpr size_t kLargeObjectBytes = kRegionBytes / 2;

enum RegionIndex : uint32_t {};
void is_index(RegionIndex);
inline constexpr RegionIndex kNoRegion{};
inline constexpr RegionIndex kFirstRegion{kHeapOffset >> kRegionShift};
inline constexpr RegionIndex kRegionLimit{kHeapLimit >> kRegionShift};

inline RegionIndex region_of(Address address) {
  return static_cast<RegionIndex>((address - window_base) >> kRegionShift);
}
inline RegionIndex region_of(Ref object) {
  return static_cast<RegionIndex>(object.offset() >> kRegionShift);
}
inline Address start_of(RegionIndex region) {
  return window_base + (size_t{region} << kRegionShift);
}
constexpr size_t regions_for(size_t bytes) { return (bytes + kRegionBytes - 1) >> kRegionShift; }

// The order matters: see the predicates below.
enum class RegionKind : uint8_t {
  kFree,
  kLargeTail,  // The second or a later region of a large object.
  kReserved,   // For a large object that is still being zeroed.
  kSliding,    // During a full collection: its objects are moving.
  kOld,
  kOldLarge,

  kEden,
  kSurvivor,
  kYoungLarge,
  kCandidate,  // Old and sparse: an evacuation will empty it soon.

  // The collection set: the current evacuation decides the fate of the objects in the kinds from
  // here on.
  kStayingLarge,
  kStaying,  // Young, but pinned or dense: its live objects are promoted in place.
  kFromYoung,
  kFromOld,
};

template <RegionKind... kKinds>
constexpr bool is_one_of(RegionKind kind) {
  return (((1U << raw(kKinds)) | ...) >> raw(kind) & 1) != 0;
}

constexpr bool is_young(RegionKind kind) {
  using enum RegionKind;
  return is_one_of<kEden, kSurvivor, kYoungLarge, kStayingLarge, kStaying, kFromYoung>(kind);
}
// Excludes the old regions that are being evacuated.
constexpr bool is_old(RegionKind kind) {
  using enum RegionKind;
  return is_one_of<kOld, kOldLarge, kCandidate>(kind);
}
constexpr bool is_large(RegionKind kind) {
  using enum RegionKind;
  return is_one_of<kReserved, kOldLarge, kYoungLarge, kStayingLarge>(kind);
}
// Whether some evacuation may have to visit the roots that point into a region of this kind.
constexpr bool is_movable(RegionKind kind) { return kind >= RegionKind::kEden; }
constexpr bool is_collected(RegionKind kind) { return kind >= RegionKind::kStayingLarge; }
constexpr bool is_from_space(RegionKind kind) { return kind >= RegionKind::kFromYoung; }

struct Region {
  Address top;    // Where its objects end; for a large object, that may be in a later region.
  uint32_t salt;  // For identity hashes. It changes only when the region is freed.
  uint32_t pin_count;
  uint32_t live_bytes;     // Found live by the last trace, plus what has been added since.
  uint32_t trimmed_bytes;  // The unused end that does not count as in use; see `Regions::trim`.
  RegionIndex first;       // For a kLargeTail: the region where its object starts.
  RegionIndex next_destination;  // The region that compaction fills after this one.
  uint8_t batch_bit;             // For a kCandidate: which evacuation will empty it.
  bool is_committed;             // If false, the region reads as zero and costs no memory.
  // Being pre-touched: it counts as committed, but may not have its memory yet.
  bool is_being_pretouched;
  bool holds_mirrors;  // `Class::mirror` has no barrier, so only compaction moves mirrors.
};

}  // namespace bromo
