// The heap's memory: its regions, and the tables beside them.
//
// Invariants between collections: a free region's cards are clean and its bits are clear; an object
// has a bit in `object_starts` exactly when it is old. Nothing walks a region in any other way, so
// gaps and dead objects need no filler.
#pragma once

#include "base/mutex.h"
#include "layout/heap_bitmap.h"
#include "layout/region.h"

namespace bromo::heap {

class Regions : Immovable {
 public:
  constexpr Regions() = default;

  // False if the addresses are taken. An earlier reservation is given up.
  bool reserve(size_t region_count);

  RegionKind kind(RegionIndex region) const { return kinds_[region]; }
  RegionKind kind_of(Ref object) const { return kinds_[region_of(object)]; }
  void set_kind(RegionIndex region, RegionKind kind) { kinds_[region] = kind; }
  Region& operator[](RegionIndex region) const { return table_[region - kFirstRegion]; }

  // How many regions the one at `region` stands for: more than one only for a large object.
  size_t span(RegionIndex region) const {
    return is_large(kind(region)) ? regions_for((*this)[region].top - start_of(region)) : 1;
  }

  // Visits each region in use but the tails of large objects, in address order.
  template <typename Visit>
  void for_each_used(Visit visit) const {
    for (RegionIndex region = kFirstRegion; region < used_limit_; ++region) {
      if (kind(region) != RegionKind::kFree && kind(region) != RegionKind::kLargeTail) {
        visit(region);
      }
    }
  }

  // The lowest free run of `count` regions, if `keep_free` more remain; else kNoRegion. The run is
  // empty and holds garbage. Any thread may call this.
  RegionIndex take(RegionKind kind, size_t count, size_t keep_free);
  // Zeroes the start of a run that was just taken, and sets its top.
  void zero_large(RegionIndex first, size_t bytes);
  // Notes that a region is about to be written.
  void commit(RegionIndex region);

  // These three need the world stopped. `release` leaves cards and bits to its caller.
  void release(RegionIndex first, size_t count);
  // Takes a run that compaction has filled.
  void occupy(RegionIndex first, RegionKind kind, Address top);
  // Returns the memory of all free regions but the lowest `keep`.
  void uncommit_free(size_t keep);

  void clean_cards(RegionIndex first, size_t count) const;

  size_t capacity() const { return capacity_; }
  size_t free_count() const { return load_relaxed(free_count_); }
  size_t used_count() const { return capacity_ - free_count(); }
  size_t committed_count() const { return load_relaxed(committed_count_); }
  // No region from here on has ever been used.
  RegionIndex used_limit() const { return used_limit_; }

  // Marking uses it too, and so leaves it right for the objects that survive.
  HeapBitmap object_starts;

 private:
  RegionIndex find_free_run(size_t count);
  void claim(RegionIndex first, RegionKind kind, size_t count);
  void unreserve();

  RegionKind kinds_[kRegionLimit]{};
  Region* table_ = nullptr;
  Address cards_ = 0;
  Address bits_ = 0;

  Mutex mutex_;
  size_t capacity_ = 0;
  size_t free_count_ = 0;
  size_t committed_count_ = 0;
  RegionIndex lowest_free_ = 0;  // No region below it is free.
  RegionIndex used_limit_ = 0;
  uint32_t last_salt_ = 0;
};

extern Regions regions;

inline bool is_young(Ref object) { return is_young(regions.kind_of(object)); }

// With assertions or VerifyHeap, fills memory that objects have left, so that a stale reference
// fails soon.
void poison(Address start, Address end);

}  // namespace bromo::heap
