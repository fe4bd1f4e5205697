// Makes blocks fewer and longer. A branch to a deoptimization becomes a guard, a small
// unpredictable diamond becomes selects, and a block absorbs a successor that only it reaches.
//
// Blocks are visited last first, so an inner diamond is gone when the one around it is looked at.
// Long blocks are absorbed afterwards, first to last, so that their nodes move only once.
#include <algorithm>

#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

constexpr int kMaxSpeculatedNodes = 6;  // Of a diamond's two arms together.
constexpr int kMaxSelects = 2;
// A branch that goes one way less often than this is taken to be well predicted.
constexpr float kMinSelectProbability = 0.15F;

bool is_short(const Block* block) {
  const Node* node = block->first;
  for (int i = 0; node != nullptr && i <= kMaxSpeculatedNodes + kMaxSelects; ++i) node = node->next;
  return node == nullptr;
}

bool absorb_successor(Block* block, bool only_if_short) {
  if (!block->terminator()->is(Op::kJump)) return false;
  Block* next = block->successors[0];
  if (next->predecessors.size() != 1 || (only_if_short && !is_short(next))) return false;
  Graph::remove(block->terminator());
  for (Node* node : next->nodes()) {
    if (node->is(Op::kPhi)) {
      Graph::replace(node, node->input(0));
    } else {
      Graph::remove(node);
      Graph::append(block, node);
    }
  }
  block->successors.swap(next->successors);
  for (Block* successor : block->successors) {
    successor->predecessors[successor->predecessor_index(next)] = block;
  }
  return true;
}

bool make_guard(Graph& graph, Block* block) {
  Node* branch = block->terminator();
  for (const size_t failing : {0, 1}) {
    const Node* exit = block->successors[failing]->first;
    if (!exit->is(Op::kDeoptimize)) continue;
    const Test test = failing == 0 ? !Test::of(*branch) : Test::of(*branch);
    Node* guard =
        Graph::insert_before(branch, graph.new_guard(test, exit->deopt_reason, exit->state));
    guard->tests_non_null = branch->tests_non_null;
    graph.keep_only_successor(block, block->successors[1 - failing]);
    return true;
  }
  return false;
}

// How many nodes would run needlessly if the arm always ran. Nothing if the arm must not.
std::optional<int> speculation_cost(const Block* arm) {
  if (!arm->terminator()->is(Op::kJump)) return std::nullopt;
  int cost = 0;
  for (const Node* node = arm->first; node != arm->terminator(); node = node->next) {
    if (!node->has(kPure) || is_floating(node->type) || node->works_on_lanes() ||
        ++cost > kMaxSpeculatedNodes)
      return std::nullopt;
  }
  return cost;
}

bool is_worth_selects(const Block* block) {
  const Block* if_true = block->successors[0];
  const Block* if_false = block->successors[1];
  const auto true_cost = speculation_cost(if_true);
  const auto false_cost = speculation_cost(if_false);
  if (!true_cost || !false_cost || *true_cost + *false_cost > kMaxSpeculatedNodes) return false;
  const Block* merge = if_true->successors[0];
  if (merge != if_false->successors[0]) return false;
  const size_t true_index = merge->predecessor_index(if_true);
  const size_t false_index = merge->predecessor_index(if_false);
  const bool is_predictable =
      std::min(if_true->probability, if_false->probability) < kMinSelectProbability;
  int selects = 0;
  for (const Node* phi : merge->phis()) {
    const Node* first = phi->input(true_index);
    const Node* second = phi->input(false_index);
    if (first == second) continue;
    // Escape analysis sees through a phi, but not a select.
    if (first->is_allocation() || second->is_allocation() || first->is(Op::kBox) ||
        second->is(Op::kBox))
      return false;
    const bool is_boolean = first->is_constant() && second->is_constant() &&
                            (first->bits | second->bits) == 1 && phi->type == Type::kInt;
    const bool is_costly = is_predictable || is_class_test(block->terminator()->condition);
    if (is_floating(phi->type) || has_lanes(phi->type) || first->is(Op::kBoxVector) ||
        second->is(Op::kBoxVector) || (is_costly && !is_boolean) || ++selects > kMaxSelects)
      return false;
  }
  return true;
}

bool make_selects(Graph& graph, Block* block) {
  if (!is_worth_selects(block)) return false;
  Node* branch = block->terminator();
  Block* if_true = block->successors[0];
  Block* if_false = block->successors[1];
  Block* merge = if_true->successors[0];
  for (const Block* arm : {if_true, if_false}) {
    for (Node* node : NodeRange{arm->first, arm->terminator()}) {
      Graph::remove(node);
      Graph::insert_before(branch, node);
    }
  }
  for (Node* phi : merge->phis()) {
    Use& first = phi->inputs[merge->predecessor_index(if_true)];
    Node* second = phi->input(merge->predecessor_index(if_false));
    if (first == second) continue;
    Node* select =
        graph.new_node(Op::kSelect, phi->type, {branch->input(0), branch->input(1), first, second});
    select->condition = branch->condition;
    select->tests_non_null = branch->tests_non_null;
    select->facts = first->facts.united(second->facts);
    first = Graph::insert_before(branch, select);
  }
  Graph::remove_edge(if_false, merge);
  graph.keep_only_successor(block, if_true);
  return true;
}

}  // namespace

void simplify_control_flow(Graph& graph) {
  bool changed = false;
  for (size_t i = graph.blocks().size(); i-- > 0;) {
    Block* block = graph.blocks()[i];
    if (block->terminator()->is(Op::kBranch)) {
      changed |= make_guard(graph, block) || make_selects(graph, block);
    }
    while (absorb_successor(block, true)) changed = true;
  }
  for (Block* block : graph.blocks()) {
    // An absorbed block is empty, and an arm that became selects leads nowhere.
    if (block->first == nullptr || block->successors.empty()) continue;
    while (absorb_successor(block, false)) changed = true;
  }
  if (changed) graph.analyze();
}

}  // namespace bromo::optimizer
