// How JNI tells a reference to a weak slot, which needs barriers, from a reference to any other
// root.
#pragma once

#include "base/units.h"

namespace bromo::heap {

// Set in the slot's address.
inline constexpr Address kWeakTag = 1;

}  // namespace bromo::heap
