// The code of a kVectorLoop.
#pragma once

#include "base/function_ref.h"
#include "optimizer/ir/node.h"
#include "target/x64/assembler.h"

namespace bromo::optimizer::machine {

// It takes its inputs, leaves its result and clobbers registers as a C function would. `note_fault`
// is called before each instruction whose fault has to lead to `end`.
void emit_vector_loop(x64::Assembler& masm, const Node& node, Label& end,
                      FunctionRef<void()> note_fault);

}  // namespace bromo::optimizer::machine
