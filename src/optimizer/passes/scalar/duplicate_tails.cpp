// Tail duplication: gives a predecessor its own copy of a short merge block, where that settles the
// block's branch or lets the block read an object that the predecessor has just allocated.
#include <algorithm>

#include "optimizer/folding/known_facts.h"
#include "optimizer/passes/duplicator.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

constexpr size_t kMaxCopiedNodes = 12;
constexpr size_t kMaxCopiesAtOnce = 48;
// In runs for each entry of the method. A colder merge is not worth another clean-up.
constexpr float kMinFrequency = 0.05F;

struct Copy {
  Block* merge;
  const Node* jump;  // Ends the predecessor, even after that block is split.
  std::optional<size_t> successor;
};

// What `value` is when control comes from that predecessor. Null if the merge itself computes it.
Node* value_from(const Block* merge, size_t predecessor, Node* value) {
  if (value->block != merge) return value;
  return value->is(Op::kPhi) ? value->input(predecessor) : nullptr;
}

std::optional<size_t> known_successor(KnownFacts& known, const Block* merge, size_t predecessor) {
  const Node& exit = *merge->terminator();
  if (!exit.is(Op::kBranch) && !exit.is(Op::kSwitch)) return std::nullopt;
  Node* left = value_from(merge, predecessor, exit.input(0));
  Node* right = value_from(merge, predecessor, exit.inputs.back());
  if (left == nullptr || right == nullptr) return std::nullopt;
  if (exit.is(Op::kSwitch)) {
    if (!left->is_constant()) return std::nullopt;
    const auto found = std::ranges::find(exit.cases, left->bits, &SwitchCase::key);
    return found == exit.cases.end() ? 0 : found->successor;
  }
  const auto holds = known.decide({exit.condition, left, right}, merge->predecessors[predecessor]);
  return holds ? std::optional<size_t>{*holds ? 0 : 1} : std::nullopt;
}

bool is_new_object(const Node* value) { return value->is(Op::kNew) || value->is(Op::kBox); }

// Escape analysis can merge new objects with each other, but not with any other value.
bool reads_new_object(const Block* merge, size_t predecessor) {
  if (merge->terminator()->is(Op::kJump) && merge->successors[0]->is_loop_header()) return false;
  for (const Node* node : merge->nodes()) {
    const Node* base = node->is(Op::kLoad) ? node->input(0) : nullptr;
    if (base != nullptr && base->is(Op::kPhi) && base->block == merge &&
        is_new_object(base->input(predecessor)) &&
        !std::ranges::all_of(base->inputs, is_new_object)) {
      return true;
    }
  }
  return false;
}

bool is_small_merge(Block* block) {
  return block->predecessors.size() > 1 && !block->is_loop_header() &&
         block->frequency >= kMinFrequency && !block->terminator()->is(Op::kTry) &&
         size_of({&block, 1}) <= kMaxCopiedNodes;
}

ArenaVector<Copy> plan_copies(Graph& graph) {
  ArenaVector<Copy> copies{graph.arena};
  std::optional<KnownFacts> known;
  for (Block* block : graph.blocks()) {
    if (!is_small_merge(block) || copies.size() >= kMaxCopiesAtOnce) continue;
    if (!known) known.emplace(graph).learn_all();
    // One predecessor keeps the original.
    const size_t most = copies.size() + block->predecessors.size() - 1;
    for (size_t i = 0; i < block->predecessors.size() && copies.size() < most; ++i) {
      const std::optional<size_t> successor = known_successor(*known, block, i);
      if (!successor && !reads_new_object(block, i)) continue;
      copies.push_back({block, block->predecessors[i]->terminator(), successor});
      if (successor) discount_copy(block, *successor, block->predecessors[i]->frequency);
    }
  }
  return copies;
}

}  // namespace

bool duplicate_tails(Graph& graph) {
  const ArenaVector<Copy> copies = plan_copies(graph);
  if (copies.empty()) return false;
  Duplicator duplicator{graph};
  for (const Copy& copy : copies) duplicator.copy_for(copy.merge, copy.jump->block, copy.successor);
  duplicator.finish();
  return true;
}

}  // namespace bromo::optimizer
