// Storing one reference in a run of elements.
#pragma once

#include "layout/objects/object.h"

namespace bromo::heap {

// Runs all barriers. The caller has checked that the array may hold `value`.
void fill_references(Ref* to, size_t count, Ref value);

}  // namespace bromo::heap
