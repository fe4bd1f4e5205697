// Replaces the range checks of neighbouring indices, such as `i` to `i + 7`, by checks of the
// lowest and the highest, at the place of the first. No guard then parts the accesses, so they may
// merge.
//
// Invariant: both ends lie below a length, which is below 2^31, so no index between them has
// wrapped. Checking early is a speculation. Its failure is recorded at the first check.
#include <algorithm>

#include "optimizer/folding/emitter.h"
#include "optimizer/passes/affine.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

constexpr size_t kMaxOpenGroups = 16;

// A constant index comes second.
Node* checked_index(const Node* check) {
  return check->input(check->condition == Condition::kAbove ? 1 : 0);
}
Node* checked_length(const Node* check) {
  return check->input(check->condition == Condition::kAbove ? 0 : 1);
}

bool is_range_check(const Node& node) {
  return node.is(Op::kGuard) &&
         (node.condition == Condition::kBelow || node.condition == Condition::kAbove) &&
         node.input(0)->type == Type::kInt && checked_length(&node)->facts.min >= 0 &&
         (node.deopt_reason == DeoptReason::kRange || node.deopt_reason == DeoptReason::kIntrinsic);
}

// Whether the program may well count on the node to keep it from the checks that follow.
bool may_shield_checks(const Node& node) {
  return node.is_safepoint() ||
         (node.is(Op::kGuard) && node.deopt_reason == DeoptReason::kUnreached);
}

// Checks against one length, of indices at constant distances from that of the first.
struct Group {
  Group(Arena& arena, Node* first) : index{checked_index(first)}, checks(1, first, arena) {}

  // Two checks stay two, which pays only if their accesses can merge.
  bool is_worth_merging() const { return checks.size() > 2 || highest - lowest == 1; }

  Affine index;
  ArenaVector<Node*> checks;
  int32_t lowest = 0;
  int32_t highest = 0;
};

class CheckMerger {
 public:
  explicit CheckMerger(Graph& graph) : graph_{graph}, open_{graph.arena} {}

  bool run() {
    for (const Block* block : graph_.blocks()) {
      for (Node* node : block->nodes()) {
        if (is_range_check(*node)) {
          add(node);
        } else if (node->has(kTerminator) || may_shield_checks(*node)) {
          close_groups();
        }
      }
    }
    return emitter_.has_value();
  }

 private:
  void add(Node* check) {
    const Affine index{checked_index(check)};
    for (Group& group : open_) {
      const auto distance = index.distance_from(group.index);
      if (!distance || checked_length(group.checks.front()) != checked_length(check)) continue;
      group.checks.push_back(check);
      group.lowest = std::min(group.lowest, *distance);
      group.highest = std::max(group.highest, *distance);
      return;
    }
    if (open_.size() == kMaxOpenGroups) close_groups();
    open_.emplace_back(graph_.arena, check);
  }

  void close_groups() {
    for (const Group& group : open_) {
      const FrameState& state = *group.checks.front()->state;
      if (group.is_worth_merging() &&
          !has_deoptimized(*state.method, state.bci, DeoptReason::kSpeculation)) {
        merge(group);
      }
    }
    open_.clear();
  }

  void merge(const Group& group) {
    Node* first = group.checks.front();
    if (!emitter_) emitter_.emplace(graph_);
    emitter_->move_before(first);
    for (const int32_t distance : {group.lowest, group.highest}) {
      Node* index = emitter_->binary_constant(Op::kAdd, checked_index(first), distance);
      // If the lowest index is not negative, the check of the highest covers it.
      if (distance != group.highest && index->facts.min >= 0) continue;
      const Test test = emitter_->canonical({Condition::kBelow, index, checked_length(first)});
      emitter_->insert(graph_.new_guard(test, DeoptReason::kSpeculation, first->state));
    }
    for (Node* check : group.checks) Graph::remove(check);
  }

  Graph& graph_;
  ArenaVector<Group> open_;
  std::optional<Emitter> emitter_;
};

}  // namespace

bool merge_range_checks(Graph& graph) { return CheckMerger{graph}.run(); }

}  // namespace bromo::optimizer
