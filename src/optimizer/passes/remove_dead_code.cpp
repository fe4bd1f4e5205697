// Removes the nodes that have no effect and that nothing with an effect needs, cycles of phis too.
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {

void remove_dead_code(Graph& graph) {
  NodeMap<bool> is_live{graph};
  ArenaVector<const Node*> work{graph.arena};
  const auto need = [&](const Node* node) {
    if (node != nullptr && !std::exchange(is_live[node], true)) work.push_back(node);
  };
  const uint32_t mark = graph.new_mark();
  const auto need_state = [&](FrameState* state) {
    for (; state != nullptr && std::exchange(state->mark, mark) != mark; state = state->caller) {
      for (const Node* value : state->slots) need(value);
      for (const VirtualObjectState& object : state->virtual_objects) {
        for (const auto& field : object.fields) need(field.value);
      }
    }
  };

  for (const Block* block : graph.blocks()) {
    for (const Node* root : block->nodes()) {
      if (!root->is_removable()) need(root);
      while (!work.empty()) {
        const Node* node = work.back();
        work.pop_back();
        for (const Node* input : node->inputs) need(input);
        need_state(node->state);
      }
    }
  }
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (!is_live[node]) Graph::remove(node);
    }
  }
}

}  // namespace bromo::optimizer
