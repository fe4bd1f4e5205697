// Comparing and searching arrays, and strings in their two codings.
#include <cstring>

#include "codegen/intrinsics/operands.h"
#include "codegen/intrinsics/vectors.h"

namespace bromo::codegen {
namespace {

using enum LeafResult;
using Latin1 = uint8_t;
using Utf16 = uint16_t;

// The first index at which the two runs differ, or `count`.
template <typename Left, typename Right>
[[gnu::always_inline]] inline size_t mismatch(const Left* left, const Right* right, size_t count) {
  using Lane = std::conditional_t<sizeof(Left) < sizeof(Right), Right, Left>;
  return find_first(
      count, sizeof(Vector) / sizeof(Lane),
      [&](size_t i) {
        const Vector same = equal_lanes<Lane>(load_as<Lane>(left + i), load_as<Lane>(right + i));
        return first_lane<Lane>(~top_bits(same));
      },
      [&](size_t i) { return left[i] != right[i]; });
}

[[gnu::noinline]] LeafResult long_arrays_equal(Ref left, Ref right, size_t bytes) {
  const auto* ours = &left.field<uint8_t>(kArrayElementsOffset);
  const auto* theirs = &right.field<uint8_t>(kArrayElementsOffset);
  const auto find = [=](size_t first, size_t n) {
    return std::memcmp(ours + first, theirs + first, n) == 0 ? n : 0;
  };
  return search(bytes, 1, find, [=](size_t found) { return done(found == bytes); }, left, right);
}

// Whole words of an array can be read, but the padding may hold its hash.
template <typename Element>
LeafResult arrays_equal(Ref left, Ref right) {
  if (left == right) return done(1);
  if (left.is_null() || right.is_null() || left.array_length() != right.array_length())
    return done(0);
  const size_t bytes = left.array_length() * sizeof(Element);
  const auto* ours = &left.field<uint64_t>(kArrayElementsOffset);
  const auto* theirs = &right.field<uint64_t>(kArrayElementsOffset);
  if (bytes > sizeof(Vector)) {
    return bytes <= kMaxBytesBetweenPolls ? done(std::memcmp(ours, theirs, bytes) == 0)
                                          : long_arrays_equal(left, right, bytes);
  }
  if (bytes == 0) return done(1);
  const size_t last = (bytes - 1) / sizeof(uint64_t);
  const uint64_t in_first = (ours[0] ^ theirs[0]) * last;
  return done((in_first | (ours[last] ^ theirs[last]) << (-8 * bytes & 63)) == 0);
}

// Memory outside the heap may be a truncated file, and only the real method survives that.
LeafResult array_mismatch(Ref left, int64_t left_offset, Ref right, int64_t right_offset,
                          int32_t count, int32_t size_log2) {
  if (left.is_null() || right.is_null() || count < 0) return kDeclined;
  const size_t bytes = static_cast<size_t>(count) << size_log2;
  const auto* ours = at_address<uint8_t>(left.locate(left_offset));
  const auto* theirs = at_address<uint8_t>(right.locate(right_offset));
  return search(
      bytes, 1, [=](size_t first, size_t n) { return mismatch(ours + first, theirs + first, n); },
      [=](size_t found) { return done(found == bytes ? ~0U : found >> size_log2); }, left, right);
}

template <typename Left, typename Right>
LeafResult compare(Ref left, Ref right) {
  const int32_t left_count = capacity_of<Left>(left);
  const int32_t right_count = capacity_of<Right>(right);
  const int32_t shared = std::min(left_count, right_count);
  if (shared < 0) return kDeclined;
  const auto* ours = &left.field<Left>(kArrayElementsOffset);
  const auto* theirs = &right.field<Right>(kArrayElementsOffset);
  return search(
      shared, 1, [=](size_t first, size_t n) { return mismatch(ours + first, theirs + first, n); },
      [=](size_t found) {
        return done(std::cmp_equal(found, shared) ? left_count - right_count
                                                  : ours[found] - theirs[found]);
      },
      left, right);
}

template <typename Char>
[[gnu::always_inline]] inline size_t find_char(const Char* text, size_t count, int32_t wanted) {
  const Vector pattern = repeated<Char>(wanted);
  return find_first(
      count, sizeof(Vector) / sizeof(Char),
      [&](size_t i) {
        return first_lane<Char>(top_bits(equal_lanes<Char>(load(text + i), pattern)));
      },
      [&](size_t i) { return text[i] == wanted; });
}

template <typename Char>
LeafResult index_of_char(Ref string, int32_t wanted, int32_t from, int32_t end) {
  if (from >= end || wanted != static_cast<Char>(wanted)) return done(~0U);
  const auto* text = range_of<Char, uint8_t>(string, from, int64_t{end} - from);
  if (text == nullptr) return kDeclined;
  const size_t count = end - from;
  return search(
      count, 1, [=](size_t first, size_t n) { return find_char(text + first, n, wanted); },
      [=](size_t found) { return done(found == count ? ~0U : from + found); }, string);
}

// Only a place that has the right first and last characters is compared in full.
template <typename Char, typename WordChar>
[[gnu::always_inline]] inline size_t find_word(const Char* text, size_t places,
                                               const WordChar* word, size_t last) {
  constexpr size_t kLanes = sizeof(Vector) / sizeof(Char);
  constexpr uint32_t kOneBitPerLane = sizeof(Char) == 1 ? 0xFFFF : 0x5555;
  const Vector firsts = repeated<Char>(word[0]);
  const Vector lasts = repeated<Char>(word[last]);
  const auto is_at = [&](size_t i) { return mismatch(text + i, word, last + 1) > last; };
  const auto in_batch = [&](size_t i) {
    uint32_t likely = kOneBitPerLane & top_bits(equal_lanes<Char>(load(text + i), firsts) &
                                                equal_lanes<Char>(load(text + i + last), lasts));
    while (likely != 0 && !is_at(i + first_lane<Char>(likely))) likely &= likely - 1;
    return first_lane<Char>(likely);
  };
  return find_first(places, kLanes, in_batch, is_at);
}

template <typename Char, typename WordChar>
LeafResult index_of(Ref string, int32_t length, Ref word_array, int32_t word_length, int32_t from) {
  const auto* text = range_of<Char, uint8_t>(string, from, int64_t{length} - from);
  const auto* word = range_of<WordChar, uint8_t>(word_array, 0, word_length);
  if (text == nullptr || word == nullptr || word_length == 0) return kDeclined;
  if (length - from < word_length) return done(~0U);
  const size_t last = word_length - 1;
  const size_t places = length - from - last;
  return search(
      places, 1 + last / sizeof(Vector),
      [=](size_t first, size_t n) { return find_word(text + first, n, word, last); },
      [=](size_t found) { return done(found == places ? ~0U : from + found); }, string, word_array);
}

template <typename Char, typename WordChar>
LeafResult index_from_start(Ref string, Ref word) {
  const int32_t word_length = capacity_of<WordChar>(word);
  if (word_length == 0) return done(0);
  return index_of<Char, WordChar>(string, capacity_of<Char>(string), word, word_length, 0);
}

}  // namespace

LeafTable search_intrinsics() {
  using enum Writes;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kBytesEqual, arrays_equal<uint8_t>, kNothing},
      {Intrinsic::kCharsEqual, arrays_equal<uint16_t>, kNothing},
      {Intrinsic::kMismatch, array_mismatch, kNothing},
      {Intrinsic::kCompareLatin1, compare<Latin1, Latin1>, kNothing},
      {Intrinsic::kCompareLatin1ToUtf16, compare<Latin1, Utf16>, kNothing},
      {Intrinsic::kCompareUtf16, compare<Utf16, Utf16>, kNothing},
      {Intrinsic::kCompareUtf16ToLatin1, compare<Utf16, Latin1>, kNothing},
      {Intrinsic::kIndexOfLatin1Char, index_of_char<Latin1>, kNothing},
      {Intrinsic::kIndexOfUtf16Char, index_of_char<Utf16>, kNothing},
      {Intrinsic::kIndexOfLatin1, index_from_start<Latin1, Latin1>, kNothing},
      {Intrinsic::kIndexOfUtf16, index_from_start<Utf16, Utf16>, kNothing},
      {Intrinsic::kIndexOfLatin1InUtf16, index_from_start<Utf16, Latin1>, kNothing},
      {Intrinsic::kIndexOfLatin1From, index_of<Latin1, Latin1>, kNothing},
      {Intrinsic::kIndexOfUtf16From, index_of<Utf16, Utf16>, kNothing},
      {Intrinsic::kIndexOfLatin1InUtf16From, index_of<Utf16, Latin1>, kNothing},
  };
  return kMethods;
}

}  // namespace bromo::codegen
