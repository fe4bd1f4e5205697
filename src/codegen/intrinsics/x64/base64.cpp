// Base64, sixteen digits at a time.
#include <cstring>
#include <optional>

#include "codegen/intrinsics/kernels.h"
#include "codegen/intrinsics/x64/vectors.h"

namespace bromo::codegen::kernels {
namespace {

constexpr int64_t kBatch = 12;  // Bytes.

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

}  // namespace

void encode_base64(const uint8_t* bytes, int64_t byte_count, uint8_t* digits, bool is_for_url) {
  int64_t left = byte_count;
  for (; left >= int64_t{sizeof(Vector)};
       left -= kBatch, bytes += kBatch, digits += sizeof(Vector)) {
    store(digits, base64_digits(load(bytes), is_for_url));
  }
  for (; left > 0; left -= 3, bytes += 3, digits += 4) {
    const Vector group = _mm_cvtsi32_si128(bytes[0] | bytes[1] << 8 | bytes[2] << 16);
    _mm_storeu_si32(digits, base64_digits(group, is_for_url));
  }
}

int64_t decode_base64(const uint8_t* digits, uint8_t* bytes, int64_t most_bytes, bool is_for_url) {
  const Base64Tables tables = kBase64Tables[is_for_url ? 1 : 0];
  int64_t made = 0;
  for (; made + kBatch <= most_bytes; made += kBatch, digits += sizeof(Vector)) {
    const std::optional<Vector> batch = base64_bytes(load(digits), tables);
    if (!batch) break;
    std::memcpy(bytes + made, &*batch, kBatch);
  }
  for (; made < most_bytes; made += 3, digits += 4) {
    const std::optional<Vector> group =
        base64_bytes(_mm_shuffle_epi32(_mm_loadu_si32(digits), 0), tables);
    if (!group) break;
    std::memcpy(bytes + made, &*group, 3);
  }
  return made;
}

}  // namespace bromo::codegen::kernels
