// The steps of a compaction that change the heap, and the record of how far they have come.
//
// Invariant: each step notes what it is about to do before it destroys anything that it would need
// to do that again. So whoever has a copy of the memory, from any instruction, can run the same
// steps on it and get the heap that the collector will get. The inspector does that.
#pragma once

#include "layout/objects/heap_bitmap.h"
#include "layout/objects/slide_forwarding.h"

namespace bromo {

// A run of regions, and where its objects end.
struct Extent {
  RegionIndex first;
  Address top;
  bool is_large;

  size_t count() const { return is_large ? regions_for(top - start_of(first)) : 1; }
  RegionKind old_kind() const { return is_large ? RegionKind::kOldLarge : RegionKind::kOld; }

  template <typename Visit>
  void for_each_object(const HeapBitmap& starts, Visit visit) const {
    starts.for_each(start_of(first), is_large ? start_of(first) + 1 : top, visit);
  }
};

// The tables of a heap whose compaction has been planned: the collector's own, or copies.
struct SlidingHeap {
  const RegionKind* kinds;  // Indexed from region 0.
  const Region* regions;    // Indexed from kFirstRegion.
  HeapBitmap starts;
  const SlideForwarding& forwarding;

  // Returns the object's new address. Valid only until objects begin to move.
  Ref target_of(Ref object) const {
    const bool slides = kinds[region_of(object)] == RegionKind::kSliding;
    return slides ? forwarding.target_of(object) : object;
  }
};

// Points the references in one extent's objects at their targets.
class alignas(64) ExtentUpdate {
 public:
  ExtentUpdate() = default;
  explicit ExtentUpdate(const Extent& extent) : extent_{extent} {}

  const Extent& extent() const { return extent_; }
  void resume(const SlidingHeap& heap);

 private:
  struct alignas(8) Store {
    // The slot's index from the extent's start. 0 means none, as a header lies there.
    uint32_t slot;
    Ref value;
  };

  Extent extent_{};
  Store last_{};  // The latest store, which may not have happened yet.
};

// Moves the objects of some extents, in address order. No object goes above its old address.
class alignas(64) LaneMove {
 public:
  void resume(const SlidingHeap& heap);

  std::span<const Extent> sources;
  std::span<const Extent> results;

 private:
  struct alignas(8) Slide {
    Ref from;
    Ref to;
  };

  // An object that overwrites itself goes through a buffer, a piece at a time.
  struct Overlap {
    Ref object;
    Header header;
    size_t payload_end;
    size_t buffered_end;  // `buffered_end` and `placed_end` are offsets in the object.
    size_t placed_end;
    char buffer[4 * kKiB];
  };

  void finish(const SlidingHeap& heap, Slide slide);
  Header copy(const SlidingHeap& heap, Slide slide);
  Header finish_overlap(const Region& origin);

  Slide last_{};  // The latest move, which may not have begun, or be only partly done.
  Overlap overlap_{};
};

struct RootUpdate {
  Ref* slot;
  Ref value;
};

enum class CompactionStage : uint8_t {
  kUpdating,     // Updating the roots, and then `updates`.
  kMoving,       // Moving the objects of `lanes`.
  kReassigning,  // The lanes' sources become free regions, and their results old ones.
};

struct CompactionRecord {
  CompactionStage stage;
  RegionIndex limit;                  // No region from here on is in use.
  const Ref* bases;                   // The SlideForwarding's table.
  std::span<const RootUpdate> roots;  // The strong roots that change.
  std::span<const ExtentUpdate> updates;
  std::span<const LaneMove> lanes;
};

}  // namespace bromo
