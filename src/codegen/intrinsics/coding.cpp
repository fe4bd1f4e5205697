// Converting text between bytes and chars, and between bytes and Base64.
#include "codegen/intrinsics/kernels.h"
#include "codegen/intrinsics/operands.h"
#include "codegen/intrinsics/vectors.h"

namespace bromo::codegen {
namespace {

using enum LeafResult;

constexpr size_t kCharLanes = sizeof(Vector) / sizeof(uint16_t);

constexpr auto kGiveCount = [](size_t count) { return done(count); };

LeafResult count_positives(Ref array, int32_t start, int32_t count) {
  const auto* bytes = range_of<int8_t>(array, start, count);
  if (bytes == nullptr) return kDeclined;
  const auto find = [=](size_t first, size_t n) {
    return find_first(
        n, sizeof(Vector),
        [&](size_t i) { return first_lane<int8_t>(top_bits(load(bytes + first + i))); },
        [&](size_t i) { return bytes[first + i] < 0; });
  };
  return search(count, 1, find, kGiveCount, array);
}

// Copies chars to bytes up to the first above `kHighest`, and gives how many.
template <uint16_t kHighest>
[[gnu::always_inline]] inline size_t narrow_chars(const uint16_t* chars, uint8_t* bytes,
                                                  size_t count) {
  const auto stops_at = [&](size_t i) {
    const uint16_t value = chars[i];
    if (value <= kHighest) bytes[i] = static_cast<uint8_t>(value);
    return value > kHighest;
  };
  const auto in_batch = [&](size_t i) {
    const Vector batch = load(chars + i);
    if (!has_any_bit(batch, repeated<uint16_t>(~kHighest))) {
      store_as_bytes(bytes + i, batch);
      return kCharLanes;
    }
    size_t lane = 0;
    while (lane < kCharLanes && !stops_at(i + lane)) ++lane;
    return lane;
  };
  return find_first(count, kCharLanes, in_batch, stops_at);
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
    find_first(
        count, kCharLanes,
        [&](size_t i) {
          store(chars + i, load_as<uint16_t>(bytes + i));
          return kCharLanes;
        },
        [&](size_t i) {
          chars[i] = bytes[i];
          return false;
        });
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
    heap::copy_primitives(target, source, bytes);
    return done();
  };
  return run(bytes, copy, from, to);
}

LeafResult encode_base64(Ref from, int32_t start, int32_t end, Ref to, int32_t to_index,
                         int32_t is_for_url) {
  const int64_t count = int64_t{end} - start;
  const auto* bytes = range_of<uint8_t>(from, start, count);
  auto* digits = range_of<uint8_t>(to, to_index, count / 3 * 4);
  if (bytes == nullptr || digits == nullptr || count % 3 != 0 || from == to) return kDeclined;
  const auto encode = [=] {
    kernels::encode_base64(bytes, count, digits, is_for_url != 0);
    return done();
  };
  return run(count, encode, from, to);
}

// Decodes whole groups up to the first that has anything but digits, and gives the count of bytes.
// It may stop sooner: the library polls, and comes back for the rest.
LeafResult decode_base64(Ref from, int32_t start, int32_t end, Ref to, int32_t to_index,
                         int32_t is_for_url) {
  const int64_t count = int64_t{end} - start;
  const auto* digits = range_of<uint8_t>(from, start, count);
  const int64_t room = int64_t{capacity_of<uint8_t>(to)} - to_index;
  auto* bytes = range_of<uint8_t>(to, to_index, room);
  if (digits == nullptr || bytes == nullptr) return kDeclined;
  const int64_t most = std::min({count / 4, room / 3, int64_t{kMaxBytesBetweenPolls / 4}}) * 3;
  return done(kernels::decode_base64(digits, bytes, most, is_for_url != 0));
}

}  // namespace

LeafTable coding_intrinsics() {
  using enum Writes;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kCountPositives, count_positives, kNothing},
      {Intrinsic::kNarrowUtf16ToLatin1, narrow<uint8_t, 0xFF>, kHeap},
      {Intrinsic::kNarrowCharsToAscii, narrow<uint16_t, 0x7F>, kHeap},
      {Intrinsic::kNarrowCharsToLatin1, narrow<uint16_t, 0xFF>, kHeap},
      {Intrinsic::kUtf16ToChars, get_chars, kHeap},
      {Intrinsic::kInflateToUtf16, inflate<uint8_t>, kHeap},
      {Intrinsic::kInflateToChars, inflate<uint16_t>, kHeap},
      {Intrinsic::kEncodeBase64, encode_base64, kHeap},
      LeafMethod{Intrinsic::kDecodeBase64, decode_base64, kHeap}.ignoring_last(1),
  };
  return kMethods;
}

}  // namespace bromo::codegen
