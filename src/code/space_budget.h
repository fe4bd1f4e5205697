// How the code space is shared. Compiled code stops short of its end, and so do the stubs of
// foreign calls, which a program can make at will. The rest is for native wrappers, which any
// handler of an error may need.
#pragma once

#include <algorithm>

#include "base/options/options.h"
#include "layout/metadata/address_space.h"

namespace bromo::code {

inline constexpr size_t kReserveBytes = 16 * kMiB;

// Each limit is on the total of all code.
inline size_t limit_for_compiled_code() {
  return std::clamp(options().max_code_bytes, kMiB, kCodeSpaceBytes - kReserveBytes);
}

inline size_t limit_for_foreign_stubs() { return limit_for_compiled_code() + kReserveBytes / 2; }

}  // namespace bromo::code
