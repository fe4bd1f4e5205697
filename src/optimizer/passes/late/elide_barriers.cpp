// Takes the barriers off stores into an object that was allocated since the last safepoint, as
// heap/barriers.h allows.
//
// A guard is no safepoint for the code that follows it, but each allocation is one.
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {

void elide_barriers(Graph& graph) {
  BlockMap<const Node*> fresh_at_end{graph};
  for (const Block* block : graph.blocks()) {
    // A latch has not been visited yet, so a loop header starts with no fresh object.
    const Node* fresh =
        block->predecessors.empty() ? nullptr : fresh_at_end[block->predecessors[0]];
    for (const Block* other : block->predecessors) {
      if (fresh_at_end[other] != fresh) fresh = nullptr;
    }
    for (Node* node : block->nodes()) {
      if (node->is_safepoint()) {
        fresh = node->is_allocation() ? node : nullptr;
      } else if (node->is(Op::kStore) && node->input(0) == fresh) {
        node->access.barrier = Barrier::kNone;
      }
    }
    fresh_at_end[block] = fresh;
  }
}

}  // namespace bromo::optimizer
