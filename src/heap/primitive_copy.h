// The forms of `copy_primitives` for each width of vector (target/simd_widths.h).
#pragma once

#include <cstddef>

namespace bromo::heap {

template <size_t kWidth>
void copy_by_vectors(void* to, const void* from, size_t bytes);

// The form that `copy_primitives` calls on this processor.
using CopyFunction = void (*)(void* to, const void* from, size_t bytes);
CopyFunction copy_for_this_processor();

}  // namespace bromo::heap
