// One bit for each address where an object can start at the finest alignment.
#pragma once

#include <bit>
#include <cstring>

#include "base/atomic.h"
#include "layout/objects/object.h"

namespace bromo {

// A HeapBitmap is a view: it does not own its words.
class HeapBitmap {
 public:
  static constexpr uint32_t kBitsPerWord = 64;
  static constexpr size_t kHeapBytesPerWord = kBitsPerWord * kFinestAlignment;

  static constexpr size_t bytes_for(size_t heap_bytes) {
    return heap_bytes / kHeapBytesPerWord * sizeof(uint64_t);
  }

  constexpr HeapBitmap() = default;
  // The first bit of `storage` stands for `covered_start`, a multiple of kHeapBytesPerWord.
  HeapBitmap(Address storage, Address covered_start) : bias_{storage - bytes_for(covered_start)} {}

  bool contains(Ref object) const { return (load_relaxed(word_of(object)) & bit_of(object)) != 0; }
  // `add` and `remove` are not atomic: the caller must have the bitmap word to itself.
  void add(Ref object) const { word_of(object) |= bit_of(object); }
  void remove(Ref object) const { word_of(object) &= ~bit_of(object); }
  // Returns true for the one thread that set the bit.
  bool add_atomically(Ref object) const {
    const uint64_t bit = bit_of(object);
    return (fetch_or(word_of(object), bit) & bit) == 0;
  }

  void prefetch(Ref object) const { __builtin_prefetch(&word_of(object)); }
  // The object's bit in its word.
  static uint64_t bit_of(Ref object) {
    return uint64_t{1} << (object.address() / kFinestAlignment % kBitsPerWord);
  }

  // `start` is a multiple of kHeapBytesPerWord here and below, and `end` is rounded up to one.

  // Sets `bits` in the word for `start`, and visits the objects among them that it had already.
  template <typename Visit>
  void add_all_atomically(Address start, uint64_t bits, Visit visit_known) const {
    for_each_bit(start, fetch_or(word_at(start), bits) & bits, visit_known);
  }

  void clear(Address start, Address end) const {
    std::memset(&word_at(start), 0, bytes_for(align_up(end, kHeapBytesPerWord) - start));
  }

  void copy_from(const HeapBitmap& other, Address start, Address end) const {
    for (; start < end; start += kHeapBytesPerWord) {
      store_relaxed(word_at(start), other.word_at(start));
    }
  }

  // Visits the objects whose bits are set, in address order.
  template <typename Visit>
  void for_each(Address start, Address end, Visit visit) const {
    for (; start < end; start += kHeapBytesPerWord) {
      for_each_bit(start, load_acquire(word_at(start)), visit);
    }
  }

  // Like `for_each`, but clears each word before its objects are visited. `visit` may add an object
  // at or below the one that it is given.
  template <typename Visit>
  void take_each(Address start, Address end, Visit visit) const {
    for (; start < end; start += kHeapBytesPerWord) {
      uint64_t& word = word_at(start);
      const uint64_t bits = word;
      word = 0;
      for_each_bit(start, bits, visit);
    }
  }

  // Returns the last object in the range, or null.
  Ref last_in(Address start, Address end) const {
    for (end = align_up(end, kHeapBytesPerWord); end > start; end -= kHeapBytesPerWord) {
      const uint64_t bits = load_acquire(word_at(end - kHeapBytesPerWord));
      if (bits != 0) return Ref::at(end - (std::countl_zero(bits) + 1) * kFinestAlignment);
    }
    return {};
  }

  // Generated code finds an object's word at this address plus `bytes_for` its address.
  const Address& bias() const { return bias_; }

 private:
  uint64_t& word_at(Address address) const {
    return *at_address<uint64_t>(bias_ + bytes_for(address));
  }
  uint64_t& word_of(Ref object) const { return word_at(object.address()); }

  template <typename Visit>
  static void for_each_bit(Address start, uint64_t bits, Visit& visit) {
    for (; bits != 0; bits &= bits - 1) {
      visit(Ref::at(start + std::countr_zero(bits) * kFinestAlignment));
    }
  }

  Address bias_ = 0;
};

}  // namespace bromo
