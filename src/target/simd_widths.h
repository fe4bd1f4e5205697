// The widths of vector, in bytes, that C++ is compiled for.
//
// The build compiles each file named *.wide.cpp once for each width (target/simd.h). Such a file
// specializes a function template for its width, and the caller picks the one that may run.
#pragma once

#include <cstddef>

#include "target/isa.h"

namespace bromo::simd {

// The greatest width whose instructions the processor has and -XX:UseAVX allows. Each instruction
// set with several widths defines it.
size_t widest();

// Gives `choose.operator()<widest()>()`.
template <size_t kWidth = BROMO_WIDEST_SIMD, typename Choose>
auto at_widest(Choose choose) {
  if constexpr (kWidth > 16) {
    if (widest() < kWidth) return at_widest<kWidth / 2>(choose);
  }
  return choose.template operator()<kWidth>();
}

}  // namespace bromo::simd
