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

// The successor that still needs the cast, if the other does not.
Block* only_successor_in_need(const Node& cast, const Node& branch) {
  if (!branch.is(Op::kBranch) || !tests_exact_class(branch.condition) ||
      branch.input(0) != cast.input(0) ||
      !branch.input(1)->klass->is_subtype_of(*cast.input(1)->klass)) {
    return nullptr;
  }
  return branch.block->successors[is_negated(branch.condition) ? 0 : 1];
}

}  // namespace

// A cast that has moved is met again in its new block.
void defer_casts(Graph& graph) {
  for (const Block* block : graph.blocks()) {
    if (!block->last->is(Op::kBranch) || !tests_exact_class(block->last->condition)) continue;
    Node* cast = block->last->previous;
    while (cast != nullptr && !(is_cast(*cast) && cast->input(0) == block->last->input(0)))
      cast = cast->previous;
    if (cast == nullptr) continue;
    const Node* next = cast->next;
    while (may_pass(*cast, *next)) next = next->next;
    if (Block* successor = only_successor_in_need(*cast, *next)) {
      // It may have been the cast that ruled out null.
      if (cast->condition == Condition::kIsInstance && !cast->tests_non_null)
        block->last->tests_non_null = false;
      Graph::remove(cast);
      Graph::insert_before(successor->first_after_phis(), cast);
    }
  }
}

}  // namespace bromo::optimizer
