// Constant folding and algebra, for the emitter.
#pragma once

#include "optimizer/ir/emitter.h"

namespace bromo::optimizer {

// Each gives a simpler value for the node, or null. `fold` is for kPure and kRepeatable nodes, and
// may also put the node's own operands in order.
Node* fold(Emitter& emitter, Node* node);
Node* fold_load(Emitter& emitter, Node* load);

Test fold_test(Emitter& emitter, Test test);

// Of a node whose inputs are all constants, with Java's semantics. Null if it has to run.
Node* evaluate(Graph& graph, const Node& node);
// Both operands are constants.
bool compare_floats(Test test);

}  // namespace bromo::optimizer
