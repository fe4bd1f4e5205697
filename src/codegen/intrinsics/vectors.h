// Searching by 16-byte vectors. The instruction set's header of this name has `Vector`, and `load`,
// `load_as`, `store`, `store_as_bytes`, `repeated`, `equal_lanes`, `has_any_bit` and `top_bits`.
#pragma once

#include <algorithm>
#include <bit>

#include "target/isa.h"

#define BROMO_QUOTED(path) #path
// clang-format off
#define BROMO_VECTORS_HEADER(isa) BROMO_QUOTED(codegen/intrinsics/isa/vectors.h)
// clang-format on
#include BROMO_VECTORS_HEADER(BROMO_ISA)

namespace bromo::codegen {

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
