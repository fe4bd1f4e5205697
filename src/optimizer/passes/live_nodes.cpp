#include "optimizer/passes/live_nodes.h"

namespace bromo::optimizer {

NodeMap<bool> find_live_nodes(Graph& graph, FunctionRef<bool(const Node&)> has_effect) {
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
      if (!root->is_removable() && has_effect(*root)) need(root);
      while (!work.empty()) {
        const Node* node = work.back();
        work.pop_back();
        for (const Node* input : node->inputs) need(input);
        need_state(node->state);
      }
    }
  }
  return is_live;
}

}  // namespace bromo::optimizer
