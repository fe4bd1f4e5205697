// Library methods that vector or cryptographic instructions, or wider arithmetic, make much faster.
// Each is a leaf method that all compiled code calls in place of the Java one.
//
// They check their own bounds, since a racing thread can defeat a caller's checks. They decline
// only what the library all but never asks, so optimized code deoptimizes then.
#pragma once

#include "codegen/leaf_methods.h"

namespace bromo::codegen {

LeafTable aes_intrinsics();
LeafTable big_integer_intrinsics();
LeafTable chacha_intrinsics();
LeafTable checksum_intrinsics();
LeafTable coding_intrinsics();
LeafTable digest_intrinsics();
LeafTable hash_code_intrinsics();
LeafTable math_intrinsics();
LeafTable raw_memory_intrinsics();
LeafTable search_intrinsics();
LeafTable sort_intrinsics();

// Each instruction set defines it, since each of these intrinsics is one instruction.
LeafTable bit_intrinsics();

}  // namespace bromo::codegen
