// The collector bits of a header, except during compaction (layout/objects/slide_forwarding.h).
#pragma once

#include "layout/objects/object.h"

namespace bromo::heap {

using AgeBits = BitField<uint32_t, uint32_t, 3, Header::CollectorBits::kShift>;
inline constexpr uint32_t kMaxAge = AgeBits::decode(AgeBits::kMask);
using StaysBit = AgeBits::Next<bool, 1>;  // The current evacuation had no room to copy the object.
static_assert(StaysBit::kEnd == Header::ReserverBits::kShift);

}  // namespace bromo::heap
