// Moves a cast behind the tests for an exact class that follow it, as those of a polymorphic call
// do. An object of a class that is tested for then needs no cast.
//
// The cast keeps its state, so it passes only nodes that have no effect and cannot fail.
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

bool is_cast(const Node& node) {
  return node.is(Op::kGuard) && node.input(1)->is(Op::kClass) &&
         (node.condition == Condition::kIsCastable || node.condition == Condition::kIsInstance);
}

// Null passes a cast, so the two guards never both fail.
bool is_null_check_after(const Node& cast, const Node& node) {
  return cast.condition == Condition::kIsCastable && node.is(Op::kGuard) &&
         node.condition == Condition::kNotEqual && node.input(0) == cast.input(0) &&
         node.input(1)->is_null();
}

// After a cast to a class, a load from another node may be of one that is known to be equal.
bool may_pass(const Node& cast, const Node& node) {
  const bool is_unrelated_load = node.is(Op::kLoad) && node.access.is_plain() &&
                                 node.input(0) != cast.input(0) &&
                                 cast.input(1)->klass->is_interface();
  return node.has(kPure) || is_unrelated_load || is_null_check_after(cast, node);
}

bool is_exact_test_of(const Node& cast, const Node& node) {
  return (node.is(Op::kGuard) ? node.condition == Condition::kHasClass
                              : node.is(Op::kBranch) && tests_exact_class(node.condition)) &&
         node.input(0) == cast.input(0) &&
         node.input(1)->klass->is_subtype_of(*cast.input(1)->klass);
}

// Turns the guard into a branch that ends its block, whose second successor deoptimizes.
void expand_guard(Graph& graph, Node* guard) {
  constexpr float kFailureChance = 1e-6F;
  Block* block = guard->block;
  Block* passed = graph.split_before(guard->next);
  Block* failed = graph.new_block();
  Node* exit = Graph::append(failed, graph.new_node(Op::kDeoptimize, Type::kVoid));
  exit->state = std::exchange(guard->state, nullptr);
  exit->deopt_reason = std::exchange(guard->deopt_reason, DeoptReason::kNone);
  guard->op = Op::kBranch;
  passed->probability = 1 - kFailureChance;
  failed->probability = kFailureChance;
  Graph::add_edge(block, passed);
  Graph::add_edge(block, failed);
}

// Returns whether the cast has moved.
bool defer(Graph& graph, Node* cast) {
  Node* test = cast->next;
  while (may_pass(*cast, *test)) test = test->next;
  if (!is_exact_test_of(*cast, *test)) return false;
  if (test->is(Op::kGuard)) expand_guard(graph, test);
  // It may have been the cast that ruled out null.
  if (cast->condition == Condition::kIsInstance && !cast->tests_non_null)
    test->tests_non_null = false;
  const Block* mismatch = test->block->successors[is_negated(test->condition) ? 0 : 1];
  Graph::remove(cast);
  Graph::insert_before(mismatch->first_after_phis(), cast);
  return true;
}

}  // namespace

void defer_casts(Graph& graph) {
  ArenaVector<Node*> casts{graph.arena};
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (is_cast(*node)) casts.push_back(node);
    }
  }
  for (Node* cast : casts) {
    while (defer(graph, cast)) continue;
  }
  if (!graph.new_blocks().empty()) graph.analyze();
}

}  // namespace bromo::optimizer
