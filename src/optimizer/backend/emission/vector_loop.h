// The code of a kVectorLoop.
#pragma once

#include "base/function_ref.h"
#include "optimizer/ir/node.h"
#include "target/masm.h"

namespace bromo::optimizer::machine {

// The loop takes its inputs, leaves its result and clobbers registers as a C function would, but
// keeps no floating register. `note_fault` gets each instruction whose fault has to lead to `end`.
void emit_vector_loop(Masm& masm, const Node& node, Label& end,
                      FunctionRef<void(uint32_t offset)> note_fault);

}  // namespace bromo::optimizer::machine
