// Turns a graph into machine code: instruction selection, register allocation, layout and emission.
#pragma once

#include "optimizer/backend/emission/generated_code.h"

namespace bromo::optimizer {

// The graph is analyzed, and has no kLowered node. This reads metadata but never the heap, so the
// thread may be blocked.
GeneratedCode generate_code(Graph& graph, Tier tier);

}  // namespace bromo::optimizer
