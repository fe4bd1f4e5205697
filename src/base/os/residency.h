// How much of the process's addresses has memory behind it.
#pragma once

#include "base/function_ref.h"
#include "base/units.h"

namespace bromo {

// Counts whole pages, and stops at the first that is not mapped.
size_t resident_bytes(Address start, size_t bytes);

// Visits each range that `Reservation::anywhere` has made and nobody has released. Defined with
// that class.
void for_each_loose_reservation(FunctionRef<void(Address start, size_t bytes)> visit);

}  // namespace bromo
