// The heap's memory: its regions, and the bitmaps beside them.
//
// Invariants: a free region's cards are clean and its bits are clear. Between collections, an
// object has a bit in `object_starts` exactly when it is old. The collector walks a region in no
// other way, so gaps and dead objects need no filler.
//
// There are more addresses than the heap may use at once, so scattered free memory can serve one
// large object: it takes fresh addresses, and the memory behind others goes back to the system.
#pragma once

#include "base/mutex.h"
#include "base/os/reservation.h"
#include "layout/objects/heap_bitmap.h"
#include "layout/objects/region.h"

namespace bromo::heap {

// Any thread may call the methods, unless a comment says otherwise.
class Regions : Immovable {
 public:
  constexpr Regions() = default;

  // How many bytes of addresses the heap may come to take.
  static size_t addresses_for(size_t capacity);
  // Returns false if the system refuses. Releases any earlier reservation.
  bool reserve(size_t capacity);

  RegionKind kind(RegionIndex region) const { return load_acquire(kinds_[region]); }
  RegionKind kind_of(Ref object) const { return load_relaxed(kinds_[region_of(object)]); }
  void set_kind(RegionIndex region, RegionKind kind) { store_release(kinds_[region], kind); }
  const RegionKind* kind_table() const { return kinds_; }
  Region& operator[](RegionIndex region) const { return table_[region - kFirstRegion]; }

  // How many regions the one at `region` stands for: more than one only for a large object.
  size_t span(RegionIndex region) const {
    return is_large(kind(region)) ? regions_for((*this)[region].top - start_of(region)) : 1;
  }
  // The inverse of `span`: the first region of a large object, or else `region` itself.
  RegionIndex head(RegionIndex region) const {
    return kind(region) == RegionKind::kLargeTail ? (*this)[region].first : region;
  }

  // Visits each region in use but the tails of large objects, in address order.
  template <typename Visit>
  void for_each_used(Visit visit) const {
    const RegionIndex limit = used_limit();
    for (RegionIndex region = kFirstRegion; region < limit; ++region) {
      if (kind(region) > RegionKind::kLargeTail) visit(region);
    }
  }

  // Takes the lowest free region, if `keep_free` more remain; else returns kNoRegion. The region is
  // not zeroed.
  RegionIndex take(RegionKind kind, size_t keep_free);
  // Like `take`, for the lowest run of regions that is long enough. The run becomes kReserved.
  RegionIndex take_large(size_t bytes, size_t keep_free);
  // Zeroes a run from `take_large`. This may take long, and the caller need not be in the running
  // state.
  void zero_large(RegionIndex first);
  // Pre-touches the regions that will be taken next, so that whoever takes them has no page faults.
  void pretouch_next(size_t count);
  // Frees a region or large object whose bits are clear.
  void free(RegionIndex region);

  // Stops counting what lies behind the region's or the large object's top, and gives that memory
  // back. So arrays of any size fill the whole capacity. Nothing is being added to the region.
  void trim(RegionIndex region);

  // These two functions are for compaction, which handles cards and bits by itself.
  void release(RegionIndex first, size_t count);
  void occupy(RegionIndex first, RegionKind kind, Address top);

  // Returns free memory to the system, highest first, until at most `count` regions are committed.
  void shrink_to(size_t count);

  // The capacity is the most regions that may ever be in use; the allowance is the most for now.
  size_t capacity() const { return capacity_; }
  size_t allowance() const { return load_relaxed(allowance_); }
  void set_allowance(size_t count) { store_relaxed(allowance_, std::min(count, capacity_)); }

  size_t used_count() const { return load_relaxed(used_count_); }
  size_t free_count() const { return std::max(allowance(), used_count()) - used_count(); }
  // What the allowance leaves, to the byte: `free_count` rounds trimmed ends up to whole regions.
  // It is 0 if one more trimmed region would find no addresses. The world is stopped.
  size_t free_bytes() const;
  size_t committed_count() const { return load_relaxed(committed_count_); }
  // The highest `used_count` since the last call.
  size_t take_peak_count();

  // No region from `used_limit` on has ever been used, so its memory, bits and cards may be
  // inaccessible. No region from `limit` on has addresses.
  RegionIndex used_limit() const { return load_acquire(used_limit_); }
  RegionIndex limit() const { return limit_; }

  // Makes the mark bitmap the start bitmap, so that only the marked objects exist. The world is
  // stopped, and marking is complete.
  void adopt_marks();
  // Clears `marks` for these regions, and gives up their memory.
  void discard_marks(RegionIndex first, RegionIndex end) const;

  HeapBitmap object_starts;
  HeapBitmap marks;  // Clear except during marking.

 private:
  RegionIndex find_free_run(size_t count, size_t keep_free);
  void claim(RegionIndex first, RegionKind kind, Address top);
  void commit(RegionIndex region);
  bool uncommit_below(RegionIndex& end, size_t most);
  void unreserve();
  void set_trimmed_bytes(RegionIndex region, size_t bytes);
  void count_trimmed_regions();
  void secure_more_addresses();
  bool open_up_to(RegionIndex end);
  void raise_used_limit(RegionIndex end);

  RegionKind kinds_[kRegionLimit]{};
  Region* table_ = nullptr;
  Reservation memory_;
  Reservation start_bits_;
  Reservation mark_bits_;

  Mutex mutex_;
  size_t capacity_ = 0;
  size_t allowance_ = 0;
  size_t used_count_ = 0;
  size_t peak_count_ = 0;
  size_t committed_count_ = 0;
  size_t trimmed_bytes_ = 0;
  size_t trimmed_count_ = 0;   // Those bytes in regions, which the counts above leave out.
  RegionIndex lowest_free_{};  // No region below it is free.
  RegionIndex used_limit_{};
  // No region from this one is taken. It is `limit_`, unless the system limits addresses.
  RegionIndex secured_limit_{};
  RegionIndex limit_{};
  uint32_t last_salt_ = 0;
};

extern Regions regions;

inline bool is_young(Ref object) { return is_young(regions.kind_of(object)); }
inline bool is_movable(Ref object) { return is_movable(regions.kind_of(object)); }

// Visits the objects of an old region, in address order.
template <typename Visit>
void for_each_object_in(RegionIndex region, Visit visit) {
  const Address start = start_of(region);
  const Address end = is_large(regions.kind(region)) ? start + 1 : regions[region].top;
  regions.object_starts.for_each(start, end, visit);
}

// With assertions or VerifyHeap, fills memory that objects have left, so that a stale reference
// fails soon.
void poison(Address start, Address end);

}  // namespace bromo::heap
