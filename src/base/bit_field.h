#pragma once

#include <cstdint>

namespace bromo {

// `kWidth` bits of a `Word` that hold a `Value`. Fields chain with `Next`, so no shift is written.
template <typename Word, typename Value, unsigned kWidth, unsigned kStart = 0>
struct BitField {
  static constexpr unsigned kShift = kStart;
  static constexpr unsigned kEnd = kStart + kWidth;
  static constexpr Word kMask = static_cast<Word>(((uint64_t{1} << kWidth) - 1) << kStart);
  static_assert(kEnd <= sizeof(Word) * 8 && kWidth < 64);

  template <typename NextValue, unsigned kNextWidth>
  using Next = BitField<Word, NextValue, kNextWidth, kEnd>;

  static constexpr Word encode(Value value) {
    return static_cast<Word>(static_cast<Word>(value) << kStart);
  }
  static constexpr Value decode(Word word) { return static_cast<Value>((word & kMask) >> kStart); }
  static constexpr Word update(Word word, Value value) {
    return static_cast<Word>((word & ~kMask) | encode(value));
  }
};

}  // namespace bromo
