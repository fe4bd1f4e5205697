// Unaligned 16-byte vectors, of the SSE4.2 that every supported processor has.
#pragma once

#include <smmintrin.h>

#include "codegen/intrinsics/operands.h"

namespace bromo::codegen {

using Vector = __m128i;

inline Vector load(const void* from) { return _mm_loadu_si128(static_cast<const Vector*>(from)); }
inline Vector load_half(const void* from) {
  return _mm_loadl_epi64(static_cast<const Vector*>(from));
}
inline void store(void* to, Vector value) { _mm_storeu_si128(static_cast<Vector*>(to), value); }
inline void store_half(void* to, Vector value) {
  _mm_storel_epi64(static_cast<Vector*>(to), value);
}

// A bit for each byte.
inline uint32_t top_bits(Vector value) { return _mm_movemask_epi8(value); }

inline Vector reverse_bytes(Vector value) {
  return _mm_shuffle_epi8(value, _mm_set_epi64x(0x0001020304050607, 0x08090A0B0C0D0E0F));
}
inline Vector reverse_bytes_of_ints(Vector value) {
  return _mm_shuffle_epi8(value, _mm_set_epi64x(0x0C0D0E0F08090A0B, 0x0405060700010203));
}

// As many elements as a vector has `Lane`s, zero-extended.
template <typename Lane, typename Element>
Vector load_as(const Element* from) {
  return sizeof(Lane) == sizeof(Element) ? load(from) : _mm_cvtepu8_epi16(load_half(from));
}

// Finds the first index below `count` that `in_batch` or `at` picks out, or else gives `count`.
// `in_batch(i)` looks at `lanes` elements from i, and gives the first one's position, or `lanes`.
// The last batch overlaps the one before it, so nothing beyond `count` is touched.
[[gnu::always_inline]] inline size_t find_first(size_t count, size_t lanes, auto in_batch,
                                                auto at) {
  size_t i = 0;
  if (count < lanes) {
    while (i < count && !at(i)) ++i;
    return i;
  }
  for (const size_t last = count - lanes;; i = std::min(i + lanes, last)) {
    const size_t position = in_batch(i);
    if (position != lanes || i == last) return i + position;
  }
}

// The first `Lane` with a bit in `byte_bits`, or the number of lanes.
template <typename Lane>
size_t first_lane(uint32_t byte_bits) {
  return std::countr_zero(byte_bits | 1U << sizeof(Vector)) / sizeof(Lane);
}

}  // namespace bromo::codegen
