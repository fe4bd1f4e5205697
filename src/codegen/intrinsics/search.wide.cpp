// Comparing and searching arrays, and strings in their two codings.
#include "codegen/intrinsics/scan.h"
#include "runtime/objects/raw_access.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using enum LeafResult;
using Latin1 = uint8_t;
using Utf16 = uint16_t;

constexpr uint32_t kNotFound = ~0U;

auto differing(const auto* left, const auto* right) {
  return [=](auto read) __attribute__((always_inline)) { return read(left) != read(right); };
}

template <typename Char>
auto holding(const Char* text, Char wanted) {
  return [=](auto read) { return read(text) == wanted; };
}

// The run with the larger elements.
template <typename Left, typename Right>
auto wider(const Left* left, const Right* right) {
  if constexpr (sizeof(Left) < sizeof(Right)) {
    return right;
  } else {
    return left;
  }
}

// For 16 to twice `kHalf` bytes. The two ends may overlap.
template <size_t kHalf>
[[gnu::always_inline]] inline bool have_equal_ends(const uint8_t* ours, const uint8_t* theirs,
                                                   size_t bytes) {
  if constexpr (kHalf > 16) {
    if (bytes <= kHalf) return have_equal_ends<kHalf / 2>(ours, theirs, bytes);
  }
  using Part = Vector<uint8_t, std::min(kHalf, kShortWidth)>;
  Part difference{};
  for (size_t at = 0; at < kHalf; at += sizeof(Part)) {
    for (const size_t place : {at, bytes - kHalf + at})
      difference |= load<Part>(ours + place) ^ load<Part>(theirs + place);
  }
  return !any_of(difference != 0);
}

template <typename Element>
LeafResult arrays_equal(Ref left, Ref right) {
  if (left == right) return done(1);
  if (left.is_null() || right.is_null() || left.array_length() != right.array_length())
    return done(0);
  const size_t bytes = left.array_length() * sizeof(Element);
  const auto* ours = &left.field<uint8_t>(kArrayElementsOffset);
  const auto* theirs = &right.field<uint8_t>(kArrayElementsOffset);
  if (bytes >= 16 && bytes <= 128) return done(have_equal_ends<64>(ours, theirs, bytes));
  return scan(
      ours, bytes, differing(ours, theirs), [=](size_t found) { return done(found == bytes); },
      left, right);
}

// Memory outside the heap may be a truncated file, for which the real method throws. It may also be
// freed at a safepoint, so a long run of it is left to the real method too.
[[gnu::noinline]] LeafResult raw_mismatch(const uint8_t* ours, const uint8_t* theirs, size_t bytes,
                                          auto finish) {
  if (bytes > kMaxBytesBetweenPolls) return kDeclined;
  return runtime::raw_access_or<kDeclined>(
      [=] { return finish(find_first(ours, 0, bytes, differing(ours, theirs), kAlways)); });
}

LeafResult array_mismatch(Ref left, int64_t left_offset, Ref right, int64_t right_offset,
                          int32_t count, int32_t size_log2) {
  if (count < 0) return kDeclined;
  const size_t bytes = static_cast<size_t>(count) << size_log2;
  const auto* ours = at_address<uint8_t>(left.locate(left_offset));
  const auto* theirs = at_address<uint8_t>(right.locate(right_offset));
  const auto finish = [=](size_t found) {
    return done(found == bytes ? kNotFound : found >> size_log2);
  };
  if (left.is_null() || right.is_null()) return raw_mismatch(ours, theirs, bytes, finish);
  return scan(ours, bytes, differing(ours, theirs), finish, left, right);
}

template <typename Left, typename Right>
LeafResult compare(Ref left, Ref right) {
  const int32_t left_count = capacity_of<Left>(left);
  const int32_t right_count = capacity_of<Right>(right);
  const int32_t shared = std::min(left_count, right_count);
  if (shared < 0) return kDeclined;
  const auto* ours = &left.field<Left>(kArrayElementsOffset);
  const auto* theirs = &right.field<Right>(kArrayElementsOffset);
  const int32_t surplus = left_count - right_count;
  const auto finish = [=](size_t found) {
    return done(std::cmp_equal(found, shared) ? surplus : ours[found] - theirs[found]);
  };
  return scan(wider(ours, theirs), shared, differing(ours, theirs), finish, left, right);
}

auto giving_index(int32_t from, uint32_t count) {
  return [=](size_t found) { return done(found == count ? kNotFound : from + found); };
}

template <typename Char>
LeafResult index_of_char(Ref string, int32_t wanted, int32_t from, int32_t end) {
  if (from >= end || wanted != static_cast<Char>(wanted)) return done(kNotFound);
  const auto* text = range_of<Char, uint8_t>(string, from, int64_t{end} - from);
  if (text == nullptr) return kDeclined;
  const size_t count = end - from;
  return scan(text, count, holding<Char>(text, wanted), giving_index(from, count), string);
}

// The real method takes a supplementary character.
template <typename Char>
LeafResult last_index_of_char(Ref string, int32_t wanted, int32_t from) {
  constexpr size_t kLanes = kWidth / sizeof(Char);
  const bool fits = wanted == static_cast<Char>(wanted);
  if (string.is_null() || (!fits && sizeof(Char) > 1)) return kDeclined;
  const int32_t last = std::min(from, capacity_of<Char>(string) - 1);
  if (!fits || last < 0) return done(kNotFound);
  const size_t count = last + 1;
  const auto test = holding<Char>(&string.field<Char>(kArrayElementsOffset), wanted);
  // These places are counted from the end.
  const auto find = [=](size_t first, size_t n) {
    const size_t top = count - first;
    const size_t bottom = top - n;
    size_t at = top;
    uint64_t bits = 0;
    while (bits == 0 && at - bottom >= kLanes)
      bits = bits_of(test(WholeReader<Char, kLanes>{at -= kLanes}));
    if (bits == 0) {
      bits = bits_of(test(PartReader<Char, kLanes>{bottom, at - bottom})) &
             ((uint64_t{1} << (at - bottom)) - 1);
      at = bottom;
    }
    return top - at - std::bit_width(bits);
  };
  return search(count, 1, find, [=](size_t found) { return done(last - found); }, string);
}

// Only a place that has a word's first and last characters is compared in full.
template <typename Char>
auto having_ends(const Char* text, const auto* word, size_t last) {
  return [=](auto read) {
    return (read(text) == Char{word[0]}) & (read(text + last) == Char{word[last]});
  };
}

template <typename Char, typename WordChar>
LeafResult index_of(Ref string, int32_t length, Ref word_array, int32_t word_length, int32_t from) {
  constexpr size_t kShortLanes = kShortWidth / sizeof(Char);
  const auto* text = range_of<Char, uint8_t>(string, from, int64_t{length} - from);
  const auto* word = range_of<WordChar, uint8_t>(word_array, 0, word_length);
  if (text == nullptr || word == nullptr || word_length == 0) return kDeclined;
  if (length - from < word_length) return done(kNotFound);
  const size_t last = word_length - 1;
  const size_t places = length - from - last;
  if (places + last <= kShortLanes) {
    const auto has_middle = [=](size_t place) {
      return last <= 1 || find_in_part<Char, kShortLanes>(0, last, differing(text + place, word),
                                                          kAlways) == last;
    };
    return giving_index(from, places)(
        find_in_part<Char, kShortLanes>(0, places, having_ends(text, word, last), has_middle));
  }
  const auto has_middle = [=](size_t place) {
    return find_first(text + place, 0, last, differing(text + place, word), kAlways) == last;
  };
  return scan_long(text, places, 1 + last / kWidth, having_ends(text, word, last), has_middle,
                   giving_index(from, places), string, word_array);
}

template <typename Char, typename WordChar>
LeafResult index_from_start(Ref string, Ref word) {
  const int32_t word_length = capacity_of<WordChar>(word);
  if (word_length == 0) return done(0);
  return index_of<Char, WordChar>(string, capacity_of<Char>(string), word, word_length, 0);
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable search_intrinsics<kWidth>() {
  using enum Writes;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kBytesEqual, arrays_equal<uint8_t>, kNothing},
      {Intrinsic::kStringBytesEqual, arrays_equal<uint8_t>, kNothing},
      {Intrinsic::kCharsEqual, arrays_equal<uint16_t>, kNothing},
      {Intrinsic::kMismatch, array_mismatch, kNothing},
      {Intrinsic::kCompareLatin1, compare<Latin1, Latin1>, kNothing},
      {Intrinsic::kCompareLatin1ToUtf16, compare<Latin1, Utf16>, kNothing},
      {Intrinsic::kCompareUtf16, compare<Utf16, Utf16>, kNothing},
      {Intrinsic::kCompareUtf16ToLatin1, compare<Utf16, Latin1>, kNothing},
      {Intrinsic::kIndexOfLatin1Char, index_of_char<Latin1>, kNothing},
      {Intrinsic::kIndexOfUtf16Char, index_of_char<Utf16>, kNothing},
      {Intrinsic::kLastIndexOfLatin1Char, last_index_of_char<Latin1>, kNothing},
      {Intrinsic::kLastIndexOfUtf16Char, last_index_of_char<Utf16>, kNothing},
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
