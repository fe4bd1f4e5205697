#include "optimizer/passes/loops/straight_loop.h"

namespace bromo::optimizer {

std::optional<StraightLoop> StraightLoop::of(Arena& arena, const CountedLoop& counted) {
  const Loop& loop = *counted.loop;
  auto& phis = *arena.make<ArenaVector<Node*>>(arena);
  auto& body = *arena.make<ArenaVector<Node*>>(arena);
  Node* poll = nullptr;
  for (const Block* block : loop.blocks) {
    if (block->successors.size() != 1 && block != counted.test_block()) return std::nullopt;
    for (Node* node : block->nodes()) {
      if (node->is(Op::kCall) || node->is(Op::kCallRuntime) || node->is(Op::kCallLeaf))
        return std::nullopt;
      if (node->is(Op::kPoll)) {
        poll = node;
      } else if (!node->has(kTerminator)) {
        (node->is(Op::kPhi) ? phis : body).push_back(node);
      }
    }
  }
  if (poll != nullptr && poll != loop.latch()->terminator()->previous) return std::nullopt;
  return StraightLoop{counted, phis, body, poll};
}

}  // namespace bromo::optimizer
