// Moves a cheap value down to the rarer block that needs it, as `i + 1` is needed at a loop's exit.
//
// Only a value with a single variable operand moves. The operand is then live on the way instead of
// the value, so no more values are live anywhere than before. No value moves into a loop.
#include <algorithm>

#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

// A value moves only to a block that runs less than this share as often as its own.
constexpr float kMaxShare = 0.5F;

bool may_sink(const Node& node) {
  if (!node.has(kPure)) return false;
  // An address is stale after a safepoint.
  return std::ranges::count_if(node.inputs,
                               [](const Use& input) { return !input->has(kFloating); }) == 1 &&
         std::ranges::none_of(node.inputs,
                              [](const Use& input) { return input->is(Op::kAddress); });
}

// Whether an access computes the index at no cost, as a displacement.
bool is_free_as_index(const Node& node) {
  return node.is(Op::kAdd) && node.input(1)->is_constant() && node.input(0)->facts.min >= 0;
}

class Sinker {
 public:
  explicit Sinker(Graph& graph)
      : graph_{graph}, latest_{graph}, as_index_{graph}, mark_{graph.new_mark()} {}

  // Goes backwards, so that all of a value's users have found their places before the value does.
  void run() {
    for (const Block* block : graph_.blocks()) {
      for (const Node* phi : block->phis()) {
        for (size_t i = 0; i < phi->inputs.size(); ++i)
          note_use(phi->input(i), block->predecessors[i]);
      }
    }
    for (size_t i = graph_.blocks().size(); i-- > 0;) {
      for (Node* node = graph_.blocks()[i]->last; node != nullptr && !node->is(Op::kPhi);) {
        visit(std::exchange(node, node->previous));
      }
    }
  }

 private:
  void note_use(const Node* value, Block* block) {
    if (value == nullptr || !value->has(kPure)) return;
    Block*& latest = latest_[value];
    latest = latest == nullptr ? block : common_dominator(latest, block);
  }

  // A caller's state serves many blocks, so its values stay where they are.
  void note_state(const FrameState& state, Block* block) {
    for (const Node* value : state.slots) note_use(value, block);
    for (const VirtualObjectState& object : state.virtual_objects) {
      for (const auto& field : object.fields) note_use(field.value, block);
    }
    for (FrameState* scope = state.caller;
         scope != nullptr && std::exchange(scope->mark, mark_) != mark_; scope = scope->caller) {
      for (const Node* value : scope->slots) {
        if (value != nullptr) note_use(value, value->block);
      }
    }
  }

  void visit(Node* node) {
    if (node->has(kPure)) sink(node);
    for (Use& input : node->inputs) {
      if (node->has(kAccesses) && &input == &node->inputs[1] && is_free_as_index(*input)) {
        as_index_[input] = graph_.arena.make<IndexUse>(as_index_[input], &input);
      } else {
        note_use(input, node->block);
      }
    }
    if (node->state != nullptr) note_state(*node->state, node->block);
  }

  void sink(Node* node) {
    Block* place = may_sink(*node) ? latest_[node] : nullptr;
    while (place != nullptr && place->loop != nullptr && !place->loop->contains(node))
      place = place->loop->preheader();
    if (place == nullptr || place->frequency >= kMaxShare * node->block->frequency) return;
    if (const IndexUse* use = as_index_[node]) {
      Node* index = Graph::insert_before(node, graph_.clone(*node));
      note_use(index->input(0), index->block);
      for (; use != nullptr; use = use->next) *use->input = index;
    }
    Graph::remove(node);
    Graph::insert_before(place->is_landing_pad() ? place->first->next : place->first_after_phis(),
                         node);
  }

  struct IndexUse {
    const IndexUse* next;
    Use* input;
  };

  Graph& graph_;
  NodeMap<Block*> latest_;  // The latest block that dominates all uses but those in `as_index_`.
  NodeMap<const IndexUse*> as_index_;
  const uint32_t mark_;
};

}  // namespace

void sink_values(Graph& graph) {
  if (!graph.loops().empty()) Sinker{graph}.run();
}

}  // namespace bromo::optimizer
