// Drops what was kept for escape analysis, which would keep values alive and make loops look larger
// than they are.
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

bool is_preheader(const Block& block) {
  return block.successors.size() == 1 && block.successors[0]->is_loop_header() &&
         block.successors[0]->loop->preheader() == &block;
}

}  // namespace

void remove_checkpoints(Graph& graph) {
  for (const Block* block : graph.blocks()) {
    Node* loop_entry = nullptr;
    for (Node* node : block->nodes()) {
      if (node->is(Op::kCheckpoint)) Graph::remove(node);
      if (node->is(Op::kFence)) node->inputs = {};
      if (!node->is(Op::kLoopEntry)) continue;
      // The entry of a loop that has been peeled away was only a checkpoint.
      if (loop_entry != nullptr) Graph::remove(loop_entry);
      loop_entry = node;
    }
    if (loop_entry != nullptr && !is_preheader(*block)) Graph::remove(loop_entry);
  }
}

}  // namespace bromo::optimizer
