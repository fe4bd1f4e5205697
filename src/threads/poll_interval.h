#pragma once

#include "base/units.h"

namespace bromo {

// The most memory that a thread processes between two safepoint polls: a fraction of a
// millisecond's work.
inline constexpr size_t kMaxBytesBetweenPolls = 512 * kKiB;

}  // namespace bromo
