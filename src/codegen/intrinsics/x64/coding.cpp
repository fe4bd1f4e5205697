// Converting text between bytes and chars, and between bytes and Base64.
#include <cstring>
#include <optional>

#include "codegen/intrinsics/x64/vectors.h"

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
    if (_mm_testz_si128(batch, _mm_set1_epi16(~kHighest)) != 0) {
      store_half(bytes + i, _mm_packus_epi16(batch, batch));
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

// Twelve bytes give sixteen digits. Multiplications shift the sextets of each group into bytes of
// their own, and a table gives the distance from each run of the alphabet to its characters
// (Mula and Lemire, ACM TWEB 2018).
Vector base64_digits(Vector bytes, bool is_for_url) {
  const Vector groups =
      _mm_shuffle_epi8(bytes, _mm_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10));
  const Vector sextets =
      _mm_mulhi_epu16(groups & _mm_set1_epi32(0x0FC0FC00), _mm_set1_epi32(0x04000040)) |
      _mm_mullo_epi16(groups & _mm_set1_epi32(0x003F03F0), _mm_set1_epi32(0x01000010));
  const Vector run = _mm_sub_epi8(_mm_subs_epu8(sextets, _mm_set1_epi8(51)),
                                  _mm_cmpgt_epi8(sextets, _mm_set1_epi8(25)));
  constexpr char kDigit = '0' - 52;
  const Vector distances = _mm_setr_epi8(
      'A', 'a' - 26, kDigit, kDigit, kDigit, kDigit, kDigit, kDigit, kDigit, kDigit, kDigit, kDigit,
      is_for_url ? '-' - 62 : '+' - 62, is_for_url ? '_' - 63 : '/' - 63, 0, 0);
  return _mm_add_epi8(sextets, _mm_shuffle_epi8(distances, run));
}

LeafResult encode_groups(const uint8_t* bytes, int64_t left, uint8_t* digits, int32_t is_for_url) {
  constexpr int64_t kBatch = 12;
  for (; left >= int64_t{sizeof(Vector)};
       left -= kBatch, bytes += kBatch, digits += sizeof(Vector)) {
    store(digits, base64_digits(load(bytes), is_for_url != 0));
  }
  for (; left > 0; left -= 3, bytes += 3, digits += 4) {
    const Vector group = _mm_cvtsi32_si128(bytes[0] | bytes[1] << 8 | bytes[2] << 16);
    _mm_storeu_si32(digits, base64_digits(group, is_for_url != 0));
  }
  return done();
}

LeafResult encode_base64(Ref from, int32_t start, int32_t end, Ref to, int32_t to_index,
                         int32_t is_for_url) {
  const int64_t count = int64_t{end} - start;
  const auto* bytes = range_of<uint8_t>(from, start, count);
  auto* digits = range_of<uint8_t>(to, to_index, count / 3 * 4);
  if (bytes == nullptr || digits == nullptr || count % 3 != 0 || from == to) return kDeclined;
  return run(count, [=] { return encode_groups(bytes, count, digits, is_for_url); }, from, to);
}

// Tables by the halves of a character, for an alphabet whose last two digits are these.
struct Base64Tables {
  constexpr Base64Tables(char second_last, char last_digit) : last{last_digit} {
    const auto add_run = [&](char first, int count, int value) {
      for (int i = 0; i < count; ++i) rows_by_low[(first + i) % 16] |= 1 << (first + i) / 16;
      for (const int end : {0, count - 1})
        distance_by_high[(first + end) / 16] = static_cast<int8_t>(value - first);
    };
    add_run(last, 1, 63);  // It shares its row, so the decoder treats it apart.
    add_run(second_last, 1, 62);
    add_run('A', 26, 0);
    add_run('a', 26, 26);
    add_run('0', 10, 52);
  }

  uint8_t rows_by_low[16] = {};  // A bit for each high half that makes a digit.
  int8_t distance_by_high[16] = {};
  char last;
};

constexpr Base64Tables kBase64Tables[] = {{'+', '/'}, {'-', '_'}};

// Sixteen digits give twelve bytes, at the vector's start; nothing if one is no digit.
std::optional<Vector> base64_bytes(Vector digits, const Base64Tables& tables) {
  const Vector high = _mm_srli_epi16(digits, 4) & _mm_set1_epi8(0xF);
  const Vector row =
      _mm_shuffle_epi8(_mm_set_epi64x(0, static_cast<int64_t>(0x8040201008040201)), high);
  const Vector rows = _mm_shuffle_epi8(load(tables.rows_by_low), digits);
  if (top_bits(_mm_cmpeq_epi8(row & rows, _mm_setzero_si128())) != 0) return std::nullopt;
  const Vector sextets =
      _mm_blendv_epi8(_mm_add_epi8(digits, _mm_shuffle_epi8(load(tables.distance_by_high), high)),
                      _mm_set1_epi8(63), _mm_cmpeq_epi8(digits, _mm_set1_epi8(tables.last)));
  const Vector pairs = _mm_maddubs_epi16(sextets, _mm_set1_epi16(0x0140));
  const Vector groups = _mm_madd_epi16(pairs, _mm_set1_epi32(0x00011000));
  return _mm_shuffle_epi8(groups,
                          _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
}

// Decodes whole groups up to the first that has anything but digits, and gives the count of bytes.
// It may stop sooner: the library polls, and comes back for the rest.
LeafResult decode_base64(Ref from, int32_t start, int32_t end, Ref to, int32_t to_index,
                         int32_t is_for_url) {
  constexpr int64_t kBatch = 12;
  const int64_t count = int64_t{end} - start;
  const auto* digits = range_of<uint8_t>(from, start, count);
  const int64_t room = int64_t{capacity_of<uint8_t>(to)} - to_index;
  auto* bytes = range_of<uint8_t>(to, to_index, room);
  if (digits == nullptr || bytes == nullptr) return kDeclined;
  const int64_t most = std::min({count / 4, room / 3, int64_t{kLongestRunBytes / 4}}) * 3;
  const Base64Tables tables = kBase64Tables[is_for_url != 0 ? 1 : 0];
  int64_t made = 0;
  for (; made + kBatch <= most; made += kBatch, digits += sizeof(Vector)) {
    const std::optional<Vector> batch = base64_bytes(load(digits), tables);
    if (!batch) break;
    std::memcpy(bytes + made, &*batch, kBatch);
  }
  for (; made < most; made += 3, digits += 4) {
    const std::optional<Vector> group =
        base64_bytes(_mm_shuffle_epi32(_mm_loadu_si32(digits), 0), tables);
    if (!group) break;
    std::memcpy(bytes + made, &*group, 3);
  }
  return done(made);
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
