// The first half of a full collection: finding what is alive.
#pragma once

#include "heap/references.h"

namespace bromo::heap {

// Leaves a bit in `Regions::object_starts` for exactly the live objects, and sets each region's
// `live_bytes`. References, weak roots, code and classes that are dead have then been dealt with.
void mark_heap(SoftPolicy policy);

}  // namespace bromo::heap
