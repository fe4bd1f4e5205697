// Whether the system limits the address space. If not, addresses cost nothing, and the VM reserves
// generously.
#pragma once

#include "base/units.h"

namespace bromo {

bool addresses_are_limited();

// Returns the smaller of `bytes` and the largest power of two within a `divisor`th of the address
// space limit.
size_t within_address_budget(size_t bytes, size_t divisor);

}  // namespace bromo
