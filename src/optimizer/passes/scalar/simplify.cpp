// Runs every node through the emitter again: folding, value numbering, and the removal of loads,
// checks and branches that dominating nodes have settled. Unlike the graph builder, this pass knows
// what each loop writes.
//
// Invariant: a failed guard deoptimizes, so whatever a guard dominates has seen it pass.
#include <algorithm>

#include "optimizer/folding/emitter.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

// The one value other than itself that the phi can have. Null if there are several.
Node* only_input(const Node* phi) {
  Node* only = nullptr;
  for (Node* input : phi->inputs) {
    if (input == phi || input == only) continue;
    if (only != nullptr) return nullptr;
    only = input;
  }
  return only;
}

// An outer loop's phi may turn out trivial only once an inner one has.
void remove_trivial_phis(const Graph& graph) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block* block : graph.blocks()) {
      for (Node* phi : block->phis()) {
        if (Node* value = only_input(phi)) {
          Graph::replace(phi, value);
          changed = !graph.loops().empty();
        }
      }
    }
  }
}

class Simplifier {
 public:
  explicit Simplifier(Graph& graph) : graph_{graph}, emitter_{graph} {}

  void run() {
    for (Block* block : graph_.blocks()) {
      if (is_dead(block)) {
        cut_off(block);
        continue;
      }
      enter(block);
      for (Node* node : block->nodes()) {
        emitter_.move_before(node);
        if (!visit(node)) break;
      }
    }
    if (edges_changed_) graph_.analyze();
  }

 private:
  // A loop whose preheader is dead still has its latch.
  bool is_dead(const Block* block) const {
    return block != graph_.entry() &&
           (block->predecessors.empty() || block->predecessors[0]->order >= block->order);
  }

  void cut_off(Block* block) {
    while (!block->successors.empty()) Graph::remove_edge(block, block->successors.back());
    edges_changed_ = true;
  }

  void enter(Block* block) {
    if (edges_changed_) {
      Block* dominator = block->predecessors[0];
      if (!block->is_loop_header()) {
        for (Block* other : block->predecessors) dominator = common_dominator(dominator, other);
      }
      block->set_dominator(dominator);
    }
    emitter_.enter(block);
    if (block->is_loop_header()) emitter_.forget_writes_of(*block->loop);
  }

  // Returns whether control goes on past the node.
  bool visit(Node* node) {
    switch (node->op) {
      case Op::kPhi: visit_phi(node); return true;
      case Op::kGuard: return visit_guard(node);
      case Op::kBranch: visit_branch(node); return false;
      case Op::kSwitch: visit_switch(node); return false;
      default:
        if (Node* value = emitter_.simplify(node); value != node) Graph::replace(node, value);
        return true;
    }
  }

  void visit_phi(Node* phi) {
    if (Node* value = only_input(phi)) return Graph::replace(phi, value);
    if (is_floating(phi->type)) return;
    phi->facts =
        phi->facts.intersected(emitter_.merged_facts(phi->inputs, phi->block->predecessors));
  }

  std::optional<bool> settle(Node* node) {
    const Test test = emitter_.canonical(Test::of(*node));
    emitter_.set_test(node, test);
    return emitter_.decide(test);
  }

  bool visit_guard(Node* guard) {
    const std::optional<bool> outcome = settle(guard);
    if (!outcome) {
      emitter_.learn(Test::of(*guard));
    } else if (*outcome) {
      Graph::remove(guard);
    } else {
      deoptimize_at(guard);
      return false;
    }
    return true;
  }

  void deoptimize_at(Node* guard) {
    Block* block = guard->block;
    cut_off(block);
    while (block->last != guard) Graph::remove(block->last);
    guard->op = Op::kDeoptimize;
    guard->inputs = {};
  }

  void keep_only(Block* block, size_t successor) {
    graph_.keep_only_successor(block, block->successors[successor]);
    edges_changed_ = true;
  }

  void visit_branch(Node* branch) {
    if (const auto outcome = settle(branch)) keep_only(branch->block, *outcome ? 0 : 1);
  }

  void visit_switch(Node* node) {
    const Facts key = emitter_.facts_of(node->input(0));
    if (key.min != key.max) return;
    const auto found = std::find_if(node->cases.begin(), node->cases.end(),
                                    [&](const SwitchCase& entry) { return entry.key == key.min; });
    keep_only(node->block, found == node->cases.end() ? 0 : found->successor);
  }

  Graph& graph_;
  Emitter emitter_;
  bool edges_changed_ = false;
};

}  // namespace

void simplify(Graph& graph) {
  remove_trivial_phis(graph);
  Simplifier{graph}.run();
}

}  // namespace bromo::optimizer
