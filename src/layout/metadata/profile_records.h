#pragma once

#include "base/function_ref.h"
#include "layout/metadata/profile.h"

namespace bromo {

// Visits the type profiles of a method that has a profile. All its other records are plain
// counters.
void for_each_type_profile(const Method& method, FunctionRef<void(TypeProfile&)> visit);

}  // namespace bromo
