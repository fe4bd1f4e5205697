// Finds the live nodes: those with an effect, and all that they need through inputs and frame
// states.
#pragma once

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

// `has_effect` is asked only about nodes that are not removable.
NodeMap<bool> find_live_nodes(Graph& graph, FunctionRef<bool(const Node&)> has_effect);

}  // namespace bromo::optimizer
