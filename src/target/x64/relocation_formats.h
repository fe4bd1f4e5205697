// The relocation formats that x86-64 adds to the plain words of target/relocation.h.
#pragma once

#include "target/relocation.h"

namespace bromo::x64 {

// The distance to an address from the end of the field.
inline constexpr RelocationFormat kRelative8 = RelocationFormat::kFirstOfInstructionSet;
inline constexpr RelocationFormat kRelative32{raw(kRelative8) + 1};

}  // namespace bromo::x64
