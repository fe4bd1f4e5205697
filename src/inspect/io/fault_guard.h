// Survives the faults and failed checks that damaged metadata can cause in code that trusts it.
#pragma once

#include "base/function_ref.h"

namespace bromo::inspect {

// False if the action was abandoned, without its destructors. Calls may nest.
bool run_guarded(FunctionRef<void()> action);

}  // namespace bromo::inspect
