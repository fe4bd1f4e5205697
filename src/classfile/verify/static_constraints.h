// The rules that code must meet whatever flows through it (JVMS 4.9.1).
#pragma once

#include "classfile/analysis/slot_set.h"
#include "classfile/verify/verdict.h"

namespace bromo::classfile {

// Returns the bcis at which instructions start. Unless the verdict has failed, the code can then be
// decoded, its jumps and handlers lead to instructions, and its operands are in range and of the
// right kinds.
SlotSet check_static_constraints(Arena& arena, const MethodBody& method, Verdict& verdict);

// Checks the ranges of the LocalVariableTable, which only verification by type checking looks at.
void check_variable_ranges(const MethodBody& method, const SlotSet& starts, Verdict& verdict);

}  // namespace bromo::classfile
