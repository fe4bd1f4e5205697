// Gives every operand, result and phi a location, and adds the moves between them.
//
// One forward pass keeps in registers the values whose next uses are nearest (Braun and Hack, CC
// 2009), and picks the registers as it goes. A block inherits the registers of its most frequent
// predecessors, so rare edges pay for every disagreement. Afterwards, each value that needs memory
// is stored either where it left its register or once at its definition, whichever is rarer.
#pragma once

#include "optimizer/backend/lir/lir.h"

namespace bromo::optimizer::lir {

// The blocks are in the order of `order_blocks`.
void allocate_registers(Function& function, RegisterMask allocatable);

// Stops the VM unless every instruction finds its values where the allocation says, by simulating
// the moves. It trusts nothing else that the allocator has worked out.
void check_allocation(const Function& function);

// Whether the slot of `value` holds it at an instruction with this snapshot.
inline bool is_at_home(const ValueInfo& info, const Snapshot& snapshot, Register location) {
  if (info.is_constant()) return false;
  return location == kHome || info.is_stored_at_definition || snapshot.registers.is_clean(location);
}

}  // namespace bromo::optimizer::lir
