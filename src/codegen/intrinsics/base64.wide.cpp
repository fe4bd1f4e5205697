// Base64 (RFC 4648), in whole groups of three bytes and four digits. Where a table of all digits
// fits no vector, tables by the runs of the alphabet stand in (Mula and Lemire, ACM TWEB 2018).
#include "codegen/intrinsics/operands.h"
#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;
using enum LeafResult;

constexpr size_t kBatchBytes = kWidth / 4 * 3;
constexpr uint8_t kNoDigit = 0x80;

struct Alphabet {
  constexpr Alphabet(char second_last, char last) {
    std::ranges::fill(values, kNoDigit);
    // The last digit shares its row with another, so the decoder treats it apart.
    add_run(last, 1, 63);
    add_run(second_last, 1, 62);
    add_run('A', 26, 0);
    add_run('a', 26, 26);
    add_run('0', 10, 52);
  }

  constexpr void add_run(int first, int count, int first_value) {
    for (int i = 0; i < count; ++i) {
      const int digit = first + i;
      const int value = first_value + i;
      digits[value] = digit;
      values[digit] = value;
      digit_minus_value[std::max(value - 51, 0) + (value > 25 ? 1 : 0)] = digit - value;
      value_minus_digit[digit / 16] = value - digit;
      rows_with_digit[digit % 16] |= 1 << digit / 16;
    }
  }

  uint8_t digits[64] = {};
  uint8_t values[128] = {};
  uint8_t digit_minus_value[16] = {};  // By run; each digit from '0' on has its own.
  uint8_t value_minus_digit[16] = {};  // By row, which is a character's high half.
  uint8_t rows_with_digit[16] = {};    // By column, a bit for each row.
};

constexpr Alphabet kAlphabets[] = {{'+', '/'}, {'-', '_'}};

[[maybe_unused]] Bytes table_of(const uint8_t (&entries)[16]) {
  return repeated(load<Vector<uint8_t, 16>>(entries));
}

// Shifts the even and the odd shorts left, each by its own count. A product is one instruction on
// every processor, where such a shift may be three.
template <int kEven, int kOdd>
[[gnu::always_inline]] inline Shorts shifted_left(Shorts value) {
  return value * viewed_as<uint16_t>(Ints{} + opaque(1U << (16 + kOdd) | 1U << kEven));
}

template <typename V>
[[gnu::always_inline]] inline V encoded(V bytes, const Alphabet& alphabet) {
  // Each short gets the two bytes that hold its two sextets, the first on top.
  const Shorts pairs = viewed_as<uint16_t>(
      shuffled(bytes, [](size_t i) { return i / 4 * 3 + i / 2 % 2 + (1 - i % 2); }));
  const V values =
      viewed_as<uint8_t>(shifted_left<0, 4>(pairs) >> 10 | (shifted_left<4, 8>(pairs) & 0x3F00));
  if constexpr (kHasWideTables) {
    return looked_up_wide(load<V>(alphabet.digits), values);
  } else {
    const V runs = __builtin_elementwise_sub_sat(values, V{} + 51) -
                   viewed_as<uint8_t>(viewed_as<int8_t>(values) > 25);
    return values + looked_up(table_of(alphabet.digit_minus_value), runs);
  }
}

// Sets a bit of `others` for each character that is no digit.
template <typename V>
[[gnu::always_inline]] inline V decoded(V digits, const Alphabet& alphabet, uint64_t& others) {
  V values;
  if constexpr (kHasWideTables) {
    values = looked_up_wide(load<V>(alphabet.values), load<V>(alphabet.values + kWidth), digits);
    others = bits_of(viewed_as<int8_t>(values | digits) < 0);
  } else {
    const V rows = digits >> 4;
    const V row_bits = generated<V>([](size_t i) { return 1 << i % 16; });
    others = bits_of(
        (looked_up(row_bits, rows) & looked_up(table_of(alphabet.rows_with_digit), digits)) == 0);
    values = digits == alphabet.digits[63]
                 ? V{} + 63
                 : digits + looked_up(table_of(alphabet.value_minus_digit), rows);
  }
  const auto groups = paired_short_products(
      paired_byte_products(values, Shorts{} + (1 << 8 | 1 << 6)), Ints{} + (1 << 16 | 1 << 12));
  return shuffled(viewed_as<uint8_t>(groups), [](size_t i) {
    return i < kBatchBytes ? static_cast<int>(i / 3 * 4 + 2 - i % 3) : -1;
  });
}

LeafResult encode(Ref from, int32_t start, int32_t end, Ref to, int32_t to_index,
                  int32_t is_for_url) {
  const int64_t count = int64_t{end} - start;
  const auto* bytes = range_of<uint8_t>(from, start, count);
  auto* digits = range_of<uint8_t>(to, to_index, count / 3 * 4);
  if (bytes == nullptr || digits == nullptr || count % 3 != 0 || from == to) return kDeclined;
  const auto encode_all = [=] {
    const Alphabet alphabet = kAlphabets[is_for_url != 0 ? 1 : 0];
    const uint8_t* input = bytes;
    uint8_t* output = digits;
    size_t left = count;
#pragma GCC unroll 2
    for (; left >= kWidth; left -= kBatchBytes, input += kBatchBytes, output += kWidth) {
      store(output, encoded(load<Bytes>(input), alphabet));
    }
    for (size_t part = 0; left != 0; left -= part, input += part, output += kWidth) {
      part = std::min(left, kBatchBytes);
      store_first(output, encoded(load_first<Bytes>(input, part), alphabet), part / 3 * 4);
    }
    return done();
  };
  return run(count, encode_all, from, to);
}

// Decodes whole groups up to the first that has anything but digits, and gives the count of bytes.
// It may stop sooner: the library polls, and comes back for the rest.
LeafResult decode(Ref from, int32_t start, int32_t end, Ref to, int32_t to_index,
                  int32_t is_for_url) {
  const int64_t count = int64_t{end} - start;
  const auto* digits = range_of<uint8_t>(from, start, count);
  const int64_t room = int64_t{capacity_of<uint8_t>(to)} - to_index;
  auto* const bytes = range_of<uint8_t>(to, to_index, room);
  if (digits == nullptr || bytes == nullptr) return kDeclined;
  const Alphabet alphabet = kAlphabets[is_for_url != 0 ? 1 : 0];
  size_t left = std::min({count / 4, room / 3, int64_t{kMaxBytesBetweenPolls / 4}}) * 4;
  uint8_t* output = bytes;
  uint64_t others = 0;
  for (; left >= kWidth; left -= kWidth, digits += kWidth, output += kBatchBytes) {
    const Bytes batch = decoded(load<Bytes>(digits), alphabet, others);
    if (others != 0) break;
    store_first(output, batch, kBatchBytes);
  }
  const Bytes batch = decoded(load_first<Bytes>(digits, std::min(left, kWidth)), alphabet, others);
  const size_t rest =
      std::min<size_t>({static_cast<size_t>(std::countr_zero(others)), left, kWidth}) / 4 * 3;
  store_first(output, batch, rest);
  return done(output + rest - bytes);
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable base64_intrinsics<kWidth>() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kEncodeBase64, encode, Writes::kHeap},
      LeafMethod{Intrinsic::kDecodeBase64, decode, Writes::kHeap}.ignoring_last(1),
  };
  return kMethods;
}

}  // namespace bromo::codegen
