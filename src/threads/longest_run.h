#pragma once

#include "base/units.h"

namespace bromo {

// The most that a thread goes through between two polls: a fraction of a millisecond.
inline constexpr size_t kLongestRunBytes = 512 * kKiB;

}  // namespace bromo
