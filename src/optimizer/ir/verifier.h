// Checks the invariants of graph.h and the types of ops.h.
#pragma once

#include <string>

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

// Describes the first broken rule, or is empty. The graph has been analysed since its edges last
// changed.
std::string find_violation(const Graph& graph);

}  // namespace bromo::optimizer
