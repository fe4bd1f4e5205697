// One worker's write-back cache of the bits that it sets in a bitmap of live objects.
//
// A trace meets neighbouring objects close together in time, so one atomic instruction serves all
// the objects that start in one word of the bitmap.
//
// Race: another thread sets a bit that is still in this cache. Both then scan the object, which
// does no harm, and both count its size. The one that sets the bit second finds that out when it
// writes back, and takes the size off the region's `live_bytes` again.
#pragma once

#include "layout/objects/heap_bitmap.h"

namespace bromo::heap {

class MarkCache {
 public:
  explicit MarkCache(HeapBitmap bitmap) : bitmap_{bitmap} {}

  // Returns true if the caller has to scan the object and count its size.
  [[gnu::always_inline]] bool add(Ref object) {
    const Address start = align_down(object.address(), HeapBitmap::kHeapBytesPerWord);
    const uint64_t bit = HeapBitmap::bit_of(object);
    if (bitmap_.contains(object)) return false;
    Entry& entry = entries_[start / HeapBitmap::kHeapBytesPerWord % kEntries];
    if (entry.start != start) {
      if (entry.bits != 0) write_back(entry);
      entry.start = start;
    } else if ((entry.bits & bit) != 0) {
      return false;
    }
    entry.bits |= bit;
    is_dirty_ = true;
    return true;
  }

  // Due before the worker's step ends, so that a pause finds every bit in the bitmap.
  void flush() {
    if (is_dirty_) write_back_all();
  }

 private:
  static constexpr size_t kEntries = 32;

  struct Entry {
    Address start;  // Of the heap that the word stands for.
    uint64_t bits;
  };

  void write_back(Entry& entry) const;
  void write_back_all();

  HeapBitmap bitmap_;
  bool is_dirty_ = false;
  Entry entries_[kEntries]{};
};

}  // namespace bromo::heap
