// The widths of vector, in bytes, that C++ is compiled for.
//
// The build compiles each file named *.wide.cpp once for each width (target/simd.h). Such a file
// specializes a function template for its width, and the caller picks the one that may run.
#pragma once

#include <cstddef>

namespace bromo::simd {

// The greatest width whose instructions the processor has and -XX:UseAVX allows. Each instruction
// set defines it.
size_t widest();

// Gives `choose.operator()<widest()>()`.
template <typename Choose>
auto at_widest(Choose choose) {
  const size_t width = widest();
  return width == 64   ? choose.template operator()<64>()
         : width == 32 ? choose.template operator()<32>()
                       : choose.template operator()<16>();
}

}  // namespace bromo::simd
