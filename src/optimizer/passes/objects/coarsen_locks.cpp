// Lock coarsening: keeps a lock that is released and at once taken again, as in a chain of
// StringBuffer.append. The clean-up then removes the loads that the lock had made necessary.
//
// Invariant: no node between the exit and the entry has a frame state, so no frame is ever rebuilt
// or stopped while it holds a lock that its bytecode does not. No chain goes round a loop, so other
// threads get a turn.
#include <utility>

#include "optimizer/passes/passes.h"

namespace bromo::optimizer {

bool coarsen_locks(Graph& graph) {
  bool has_changed = false;
  for (const Block* block : graph.blocks()) {
    Node* exit = nullptr;
    for (Node* node : block->nodes()) {
      if (node->is(Op::kMonitorEnter) && exit != nullptr && exit->input(0) == node->input(0)) {
        Graph::remove(std::exchange(exit, nullptr));
        Graph::remove(node);
        has_changed = true;
      } else if (node->is(Op::kMonitorExit)) {
        exit = node;
      } else if (node->has(kHasState) || node->is(Op::kCallLeaf)) {
        exit = nullptr;
      }
    }
  }
  return has_changed;
}

}  // namespace bromo::optimizer
