// The code of a kVectorLoop.
#pragma once

#include "optimizer/ir/node.h"
#include "target/x64/assembler.h"

namespace bromo::optimizer::machine {

// It takes its inputs, leaves its result and clobbers registers as a C function would.
void emit_vector_loop(x64::Assembler& masm, const Node& node);

}  // namespace bromo::optimizer::machine
