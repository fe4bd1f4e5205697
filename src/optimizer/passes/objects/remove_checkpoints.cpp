// Drops the states that were kept for escape analysis, which would keep values alive and make loops
// look larger than they are.
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {

void remove_checkpoints(Graph& graph) {
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (node->is(Op::kCheckpoint)) Graph::remove(node);
    }
  }
}

}  // namespace bromo::optimizer
