// A set of the slots of a frame.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "base/arena.h"

namespace bromo::classfile {

// The bits live in an arena: copying a SlotSet copies a view.
class SlotSet {
 public:
  SlotSet() = default;
  SlotSet(Arena& arena, uint32_t slot_count)
      : words_{arena.make_array<uint64_t>((slot_count + 63) / 64)} {}

  bool contains(uint32_t slot) const { return (words_[slot / 64] & bit(slot)) != 0; }
  void add(uint32_t slot) { words_[slot / 64] |= bit(slot); }
  void remove(uint32_t slot) { words_[slot / 64] &= ~bit(slot); }

  uint32_t count() const {
    uint32_t total = 0;
    for (const uint64_t word : words_) total += std::popcount(word);
    return total;
  }

  // `other` has room for as many slots. Returns whether this set grew.
  bool add_all(const SlotSet& other) {
    uint64_t added = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      added |= other.words_[i] & ~words_[i];
      words_[i] |= other.words_[i];
    }
    return added != 0;
  }

  // Visits the slots in increasing order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) {
        visit(static_cast<uint32_t>(i * 64 + static_cast<size_t>(std::countr_zero(rest))));
      }
    }
  }

  // Slot n is bit n % 64 of word n / 64.
  std::span<uint64_t> words() const { return words_; }

 private:
  static uint64_t bit(uint32_t slot) { return uint64_t{1} << (slot % 64); }

  std::span<uint64_t> words_;
};

}  // namespace bromo::classfile
