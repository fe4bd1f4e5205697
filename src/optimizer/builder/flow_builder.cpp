#include "optimizer/builder/flow_builder.h"

namespace bromo::optimizer {

FlowBuilder::FlowBuilder(Graph& graph, ConstantReader* constants)
    : Emitter{graph, constants}, nowhere_{graph.new_block()} {
  nowhere_->set_dominator(graph.entry());
  enter(graph.entry());
}

Block* FlowBuilder::leave() {
  Block* left = is_live() ? block() : nullptr;
  continue_in(nullptr);
  return left;
}

Block* FlowBuilder::terminate(Node* terminator) {
  insert(terminator);
  return leave();
}

Block* FlowBuilder::add_edge(Block* from, float probability) {
  Block* successor = graph.new_block();
  Graph::add_edge(from, successor);
  successor->probability = probability;
  successor->frequency = from->frequency * probability;
  successor->set_dominator(from);
  return successor;
}

Block* FlowBuilder::add_successor(Block* from, float probability) {
  enter(add_edge(from, probability));
  return leave();
}

Fork FlowBuilder::fork(Test test, float probability) {
  if (!is_live()) return {};
  test = canonical(test);
  if (const auto outcome = decide(test))
    return *outcome ? Fork{leave(), nullptr} : Fork{nullptr, leave()};
  Node* branch = graph.new_node(Op::kBranch, Type::kVoid, {test.left, test.right});
  set_test(branch, test);
  Block* from = terminate(branch);
  return {add_successor(from, probability), add_successor(from, 1 - probability)};
}

void FlowBuilder::divert_unless(Test test, float probability, ArenaVector<Exit>& others) {
  const Fork ways = fork(test, probability);
  if (ways.if_false != nullptr) others.push_back({ways.if_false, nullptr});
  continue_in(ways.if_true);
}

void FlowBuilder::deoptimize(DeoptReason reason, FrameState* state) {
  Node* node = graph.new_node(Op::kDeoptimize, Type::kVoid);
  node->deopt_reason = reason;
  node->state = state;
  terminate(node);
}

void FlowBuilder::guard(Test test, DeoptReason reason, FunctionRef<FrameState*()> state) {
  test = canonical(test);
  if (const auto outcome = decide(test)) {
    if (!*outcome) deoptimize(reason, state());
    return;
  }
  set_test(insert(graph.new_guard(test, reason, state())), test);
  learn(test);
}

void FlowBuilder::join(std::span<Block* const> blocks) {
  Block* merge = graph.new_block();
  merge->predecessors.reserve(blocks.size());
  merge->frequency = 0;
  Block* dominator = blocks[0];
  for (Block* from : blocks) {
    graph.jump(from, merge);
    merge->frequency += from->frequency;
    dominator = common_dominator(dominator, from);
  }
  merge->set_dominator(dominator);
  enter(merge);
}

Node* FlowBuilder::phi(std::span<const Use> values) {
  Node* first = values[0];
  bool are_all_same = true;
  for (const Node* value : values) {
    if (value == nullptr || value->type != first->type) return nullptr;
    are_all_same &= value == first;
  }
  if (are_all_same) return first;
  Node* phi = graph.new_node(Op::kPhi, first->type);
  phi->inputs = graph.arena.make_array<Use>(values.size());
  std::ranges::copy(values, phi->inputs.begin());
  if (!is_floating(phi->type)) phi->facts = merged_facts(values, block()->predecessors);
  return insert(phi);
}

Node* FlowBuilder::join(std::span<const Exit> exits) {
  if (exits.size() <= 1) {
    continue_in(exits.empty() ? nullptr : exits[0].block);
    return exits.empty() ? nullptr : exits[0].value;
  }
  const std::span<Block*> blocks = graph.arena.make_array<Block*>(exits.size());
  const std::span<Use> values = graph.arena.make_array<Use>(exits.size());
  for (size_t i = 0; i < exits.size(); ++i) {
    blocks[i] = exits[i].block;
    values[i] = exits[i].value;
  }
  join(blocks);
  return phi(values);
}

Node* FlowBuilder::join_with_others(Node* value, std::span<const Exit> others,
                                    FunctionRef<Node*()> compute) {
  if (others.empty()) return value;
  Block* usual = leave();
  join(others);
  Node* computed = compute();
  return usual == nullptr ? computed
                          : join(std::array{Exit{leave(), computed}, Exit{usual, value}});
}

}  // namespace bromo::optimizer
