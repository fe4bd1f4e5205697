// Unaligned 16-byte vectors, of the SSE4.2 that every supported processor has.
#pragma once

#include <smmintrin.h>

#include <cstdint>

namespace bromo::codegen {

using Vector = __m128i;

inline Vector load(const void* from) { return _mm_loadu_si128(static_cast<const Vector*>(from)); }
inline void store(void* to, Vector value) { _mm_storeu_si128(static_cast<Vector*>(to), value); }

// The top bit of each byte.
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
  return sizeof(Lane) == sizeof(Element) ? load(from) : _mm_cvtepu8_epi16(_mm_loadu_si64(from));
}

template <typename Lane>
Vector equal_lanes(Vector left, Vector right) {
  return sizeof(Lane) == 1 ? _mm_cmpeq_epi8(left, right) : _mm_cmpeq_epi16(left, right);
}

template <typename Lane>
Vector repeated(uint32_t value) {
  return sizeof(Lane) == 1 ? _mm_set1_epi8(static_cast<char>(value))
                           : _mm_set1_epi16(static_cast<int16_t>(value));
}

inline bool has_any_bit(Vector value, Vector mask) { return _mm_testz_si128(value, mask) == 0; }

// Stores eight 16-bit lanes, each of which fits in a byte, as bytes.
inline void store_as_bytes(void* to, Vector lanes) {
  _mm_storel_epi64(static_cast<Vector*>(to), _mm_packus_epi16(lanes, lanes));
}

}  // namespace bromo::codegen
