#pragma once

#include <algorithm>
#include <vector>

#include "base/os/os.h"
#include "layout/objects/heap_bitmap.h"
#include "layout/objects/region.h"

namespace bromo::heapwalk {

// A bit for each address below a region. A part of it costs memory only once a bit is set there.
class ObjectSet {
 public:
  explicit ObjectSet(RegionIndex limit) : limit_{limit}, words_{os::map_memory(bytes())} {}
  ObjectSet(ObjectSet&& other) noexcept
      : limit_{other.limit_}, words_{std::exchange(other.words_, 0)} {}
  ~ObjectSet() {
    if (words_ != 0) os::unmap_memory(words_, bytes());
  }

  bool covers(Ref object) const { return object.address() - heap_start() < end() - heap_start(); }

  // The set covers the object.
  bool contains(Ref object) const { return bitmap().contains(object); }
  void add(Ref object) { bitmap().add(object); }

  // In address order.
  template <typename Visit>
  void for_each(Visit visit) const {
    bitmap().for_each(heap_start(), end(), visit);
  }

  HeapBitmap bitmap() const { return {words_, heap_start()}; }
  std::span<uint64_t> words() const {
    return {at_address<uint64_t>(words_), HeapBitmap::bytes_for(end() - heap_start()) / 8};
  }

 private:
  Address end() const { return start_of(limit_); }
  size_t bytes() const { return std::max<size_t>(HeapBitmap::bytes_for(end() - heap_start()), 1); }

  RegionIndex limit_;
  Address words_;
};

}  // namespace bromo::heapwalk
