// Constant folding and algebra, for the emitter.
#pragma once

#include "optimizer/folding/emitter.h"

namespace bromo::optimizer {

// A simpler value for a kPure or kRepeatable node, or null. May also put the node's operands in
// order.
Node* fold(Emitter& emitter, Node* node);
// `fold` for a node that works on lanes.
Node* fold_lanes(Emitter& emitter, Node* node);
// The range of an integer that a node makes out of a vector or a mask.
Facts range_from_lanes(const Node& node);
// The value that a load is known to read from the node that defines its base, or null.
Node* fold_load(Emitter& emitter, Node* load);
Test fold_test(Emitter& emitter, Test test);

// The value, by Java's semantics, of a node whose inputs are all constants. Null if the node has to
// run.
Node* evaluate(Graph& graph, const Node& node);
// The outcome of a test of two floating-point constants.
bool compare_floats(Test test);

}  // namespace bromo::optimizer
