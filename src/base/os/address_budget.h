// Addresses cost nothing, so the VM reserves generously, unless the system limits them.
#pragma once

#include "base/units.h"

namespace bromo {

bool addresses_are_limited();

// `bytes`, or if that is less, the largest power of two within a `divisor`th of the limit.
size_t within_address_budget(size_t bytes, size_t divisor);

}  // namespace bromo
