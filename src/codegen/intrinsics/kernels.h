// The inner loops of the intrinsics that need special instructions. Each instruction set defines
// them. They work on plain memory, whose bounds the caller has checked, and know nothing of Java.
#pragma once

#include "base/function_ref.h"

namespace bromo::codegen::kernels {

// --- Sorting ints, longs, floats and doubles

bool can_sort();
// There is no NaN and no negative zero. It asks `may_partition` before each partition at a `depth`
// of recursion, and gives up with false if the answer is no. The elements are then a permutation of
// what they were. A racing thread can spoil the result, but not the bounds.
template <typename T>
bool sort(T* first, T* end, FunctionRef<bool(int depth)> may_partition);

}  // namespace bromo::codegen::kernels
