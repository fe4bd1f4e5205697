// Converting text between bytes and chars.
#include "codegen/intrinsics/scan.h"
#include "heap/primitive_copy.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using enum LeafResult;

constexpr size_t kCharLanes = kLanesOf<Shorts>;
constexpr int32_t kShortChars = kShortWidth / sizeof(uint16_t);
static_assert(2 * kShortChars >= kCharLanes);

constexpr auto kGiveCount = [](size_t count) { return done(count); };

LeafResult count_positives(Ref array, int32_t start, int32_t count) {
  const auto* bytes = range_of<int8_t>(array, start, count);
  if (bytes == nullptr) return kDeclined;
  return scan(bytes, count, [=](auto read) { return read(bytes) < 0; }, kGiveCount, array);
}

// Calls `convert(lanes, place)` for the first and the last `lanes` of fewer than twice `kMost`
// places, where `lanes` is as a type the largest power of two that fits. Returns whether both calls
// succeed.
template <size_t kMost>
[[gnu::always_inline]] inline bool convert_both_ends(size_t count, auto convert) {
  if (count >= kMost) {
    constexpr std::integral_constant<size_t, kMost> kLanes;
    return convert(kLanes, 0) && convert(kLanes, count - kMost);
  }
  if constexpr (kMost > 1) return convert_both_ends<kMost / 2>(count, convert);
  return true;
}

// Copies chars to bytes up to the first above `kHighest`, and gives how many.
template <uint16_t kHighest>
[[gnu::always_inline]] inline size_t narrow_chars(const uint16_t* chars, uint8_t* bytes,
                                                  size_t count) {
  const auto narrowed = [](Shorts low, Shorts high) {
    return shuffled(viewed_as<uint8_t>(low), viewed_as<uint8_t>(high),
                    [](size_t i) { return 2 * i; });
  };
  size_t at = 0;
  for (; at + kWidth <= count; at += kWidth) {
    const auto low = load<Shorts>(chars + at);
    const auto high = load<Shorts>(chars + at + kCharLanes);
    if (any_of((low | high) > kHighest)) break;
    store(bytes + at, narrowed(low, high));
  }
  for (size_t part = kCharLanes; part == kCharLanes && at < count; at += part) {
    part = std::min(count - at, kCharLanes);
    const auto batch = load_first<Shorts>(chars + at, part * sizeof(uint16_t));
    part = std::countr_zero(bits_of(batch > kHighest) | uint64_t{1} << part);
    store_first(bytes + at, piece_of<kShortWidth>(narrowed(batch, batch)), part);
  }
  return at;
}

template <uint16_t kHighest>
[[gnu::noinline]] LeafResult narrow_long(const uint16_t* chars, uint8_t* bytes, size_t count,
                                         Ref from, Ref to) {
  const auto find = [=](size_t first, size_t n) {
    return narrow_chars<kHighest>(chars + first, bytes + first, n);
  };
  return search(count, 1, find, kGiveCount, from, to);
}

// `Stored` is the type of the array that holds the chars.
template <typename Stored, uint16_t kHighest>
LeafResult narrow(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  if (!has_range<uint16_t, Stored>(from, from_index, count) ||
      !has_range<uint8_t>(to, to_index, count) || from == to) [[unlikely]]
    return kDeclined;
  const auto* chars = elements_of<uint16_t>(from) + from_index;
  auto* bytes = elements_of<uint8_t>(to) + to_index;
  const auto narrow_at = [=](auto lanes, size_t at) __attribute__((always_inline)) {
    const auto batch = load<Lanes<uint16_t, lanes>>(chars + at);
    if (__builtin_reduce_or(batch) > kHighest) return false;
    store(bytes + at, converted_to<uint8_t>(batch));
    return true;
  };
  if (count < 2 * kShortChars && convert_both_ends<kShortChars>(count, narrow_at))
    return done(count);
  return narrow_long<kHighest>(chars, bytes, count, from, to);
}

// The first and last vectors overlap those between them, whose stores are aligned.
[[gnu::noinline]] LeafResult inflate_long(const uint8_t* bytes, uint16_t* chars, size_t count,
                                          Ref from, Ref to) {
  const auto widen_all = [=] {
    const auto widen = [&](size_t at) {
      store(chars + at, WholeReader<uint16_t, kCharLanes>{at}(bytes));
    };
    widen(0);
    size_t at = kCharLanes - address_of(chars) / sizeof(uint16_t) % kCharLanes;
    for (; at + kCharLanes < count; at += kCharLanes) widen(at);
    widen(count - kCharLanes);
    return done();
  };
  return run(count * sizeof(uint16_t), widen_all, from, to);
}

template <typename Stored>
LeafResult inflate(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  if (!has_range<uint8_t>(from, from_index, count) ||
      !has_range<uint16_t, Stored>(to, to_index, count) || from == to) [[unlikely]]
    return kDeclined;
  const auto* bytes = elements_of<uint8_t>(from) + from_index;
  auto* chars = elements_of<uint16_t>(to) + to_index;
  if (count >= 2 * kShortChars) return inflate_long(bytes, chars, count, from, to);
  convert_both_ends<kShortChars>(count, [=](auto lanes, size_t at) __attribute__((always_inline)) {
    store(chars + at, WholeReader<uint16_t, lanes>{at}(bytes));
    return true;
  });
  return done();
}

LeafResult get_chars(Ref from, int32_t start, int32_t end, Ref to, int32_t to_index) {
  const int64_t count = int64_t{end} - start;
  const auto* source = range_of<uint16_t, uint8_t>(from, start, count);
  auto* target = range_of<uint16_t>(to, to_index, count);
  if (source == nullptr || target == nullptr) return kDeclined;
  const size_t bytes = count * sizeof(uint16_t);
  const auto copy = [=] {
    heap::copy_by_vectors<kWidth>(target, source, bytes);
    return done();
  };
  return run(bytes, copy, from, to);
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable coding_intrinsics<kWidth>() {
  using enum Writes;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kCountPositives, count_positives, kNothing},
      {Intrinsic::kNarrowUtf16ToLatin1, narrow<uint8_t, 0xFF>, kHeap},
      {Intrinsic::kNarrowCharsToAscii, narrow<uint16_t, 0x7F>, kHeap},
      {Intrinsic::kNarrowCharsToLatin1, narrow<uint16_t, 0xFF>, kHeap},
      {Intrinsic::kUtf16ToChars, get_chars, kHeap},
      {Intrinsic::kInflateToUtf16, inflate<uint8_t>, kHeap},
      {Intrinsic::kInflateToChars, inflate<uint16_t>, kHeap},
  };
  return kMethods;
}

}  // namespace bromo::codegen
