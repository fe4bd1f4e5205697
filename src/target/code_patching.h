// The instruction-set knowledge that changing installed code needs.
#pragma once

#include "base/units.h"

namespace bromo {

// Sites lie at least this far apart, and the last one at least this far from the end of the code.
extern const uint32_t kPatchedCallBytes;

// Overwrites the bytes at `pc` with a call of `target`. No thread may be executing them.
void patch_call(Address pc, Address target);

}  // namespace bromo
