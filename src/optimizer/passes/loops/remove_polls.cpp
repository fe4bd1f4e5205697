// Removes the poll of a loop that is sure to end soon. A call in a loop is no substitute for a
// poll, as a callee without a frame does not poll.
#include "optimizer/passes/loops/counted_loop.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {

void remove_polls(Graph& graph) {
  for (const Loop* loop : graph.loops()) {
    if (!is_sure_to_end_soon(*loop)) continue;
    for (const Block* block : loop->blocks) {
      for (Node* node : block->nodes()) {
        if (node->is(Op::kPoll)) Graph::remove(node);
      }
    }
  }
}

}  // namespace bromo::optimizer
