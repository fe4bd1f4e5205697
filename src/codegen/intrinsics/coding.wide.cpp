// Converting text between bytes and chars.
#include "codegen/intrinsics/scan.h"
#include "heap/primitive_copy.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using enum LeafResult;

constexpr size_t kCharLanes = kLanesOf<Shorts>;

constexpr auto kGiveCount = [](size_t count) { return done(count); };

LeafResult count_positives(Ref array, int32_t start, int32_t count) {
  const auto* bytes = range_of<int8_t>(array, start, count);
  if (bytes == nullptr) return kDeclined;
  return scan(bytes, count, [=](auto read) { return read(bytes) < 0; }, kGiveCount, array);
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

// `Stored` is the type of the array that holds the chars.
template <typename Stored, uint16_t kHighest>
LeafResult narrow(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  const auto* chars = range_of<uint16_t, Stored>(from, from_index, count);
  auto* bytes = range_of<uint8_t>(to, to_index, count);
  if (chars == nullptr || bytes == nullptr || from == to) return kDeclined;
  const auto find = [=](size_t first, size_t n) {
    return narrow_chars<kHighest>(chars + first, bytes + first, n);
  };
  return search(count, 1, find, kGiveCount, from, to);
}

template <typename Stored>
LeafResult inflate(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  const auto* bytes = range_of<uint8_t>(from, from_index, count);
  auto* chars = range_of<uint16_t, Stored>(to, to_index, count);
  if (bytes == nullptr || chars == nullptr || from == to) return kDeclined;
  const auto widen_all = [=] {
    const auto widen = [&](size_t at) {
      store(chars + at, WholeReader<uint16_t, kCharLanes>{at}(bytes));
    };
    const size_t end = count;
    if (end <= kCharLanes) {
      store_first(chars, PartReader<uint16_t, kCharLanes>{0, end}(bytes), end * sizeof(uint16_t));
      return done();
    }
    // The first and last vectors overlap those between them, whose stores are aligned.
    widen(0);
    size_t at = kCharLanes - address_of(chars) / sizeof(uint16_t) % kCharLanes;
    for (; at + kCharLanes < end; at += kCharLanes) widen(at);
    widen(end - kCharLanes);
    return done();
  };
  return run(count * sizeof(uint16_t), widen_all, from, to);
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
