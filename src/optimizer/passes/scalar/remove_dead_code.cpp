// Removes the nodes that have no effect and that nothing with an effect needs, cycles of phis too.
#include "optimizer/passes/live_nodes.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {

void remove_dead_code(Graph& graph) {
  NodeMap<bool> is_live = find_live_nodes(graph, [](const Node&) { return true; });
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (!is_live[node]) Graph::remove(node);
    }
  }
}

}  // namespace bromo::optimizer
