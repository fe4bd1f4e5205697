// The last step of register allocation: when each value is stored, and where.
#pragma once

#include "optimizer/backend/allocation/next_uses.h"

namespace bromo::optimizer::lir {

// Fills in `slot` and `is_stored_at_definition`, and drops the spills that the latter replaces.
void assign_stack_slots(Function& function, NextUses& next_uses);

}  // namespace bromo::optimizer::lir
