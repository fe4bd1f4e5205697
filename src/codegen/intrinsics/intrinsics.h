// Library methods that vector or cryptographic instructions, or wider arithmetic, make much faster.
// Each is a leaf method that all compiled code calls in place of the Java one.
//
// They check their own bounds, since a racing thread can defeat a caller's checks. They decline
// only what the library all but never asks, so optimized code deoptimizes then.
#pragma once

#include "codegen/leaf_methods.h"

namespace bromo::codegen {

// These are defined once for each width of vector (target/simd_widths.h).
template <size_t kWidth>
LeafTable aes_intrinsics();
template <size_t kWidth>
LeafTable base64_intrinsics();
template <size_t kWidth>
LeafTable big_integer_intrinsics();
template <size_t kWidth>
LeafTable chacha_intrinsics();
template <size_t kWidth>
LeafTable checksum_intrinsics();
template <size_t kWidth>
LeafTable coding_intrinsics();
template <size_t kWidth>
LeafTable curve_intrinsics();
template <size_t kWidth>
LeafTable digest_intrinsics();
template <size_t kWidth>
LeafTable fill_intrinsics();
template <size_t kWidth>
LeafTable ghash_intrinsics();
template <size_t kWidth>
LeafTable hash_code_intrinsics();
template <size_t kWidth>
LeafTable keccak_intrinsics();
template <size_t kWidth>
LeafTable lattice_intrinsics();
template <size_t kWidth>
LeafTable poly1305_intrinsics();
template <size_t kWidth>
LeafTable raw_memory_intrinsics();
template <size_t kWidth>
LeafTable search_intrinsics();

LeafTable math_intrinsics();
LeafTable sort_intrinsics();

}  // namespace bromo::codegen
