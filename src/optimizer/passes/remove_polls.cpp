// Removes the poll of a loop that is sure to end soon, or to poll in another way.
#include <algorithm>

#include "optimizer/passes/counted_loop.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

constexpr int64_t kMaxUnpolledTrips = 4096;

// Each return from a Java method polls.
bool calls_in_every_iteration(const Loop& loop) {
  for (const Block* block = loop.latch(); loop.contains(block); block = block->dominator) {
    if (block->terminator()->is(Op::kTry)) continue;
    for (const Node* node : block->nodes()) {
      if (node->is(Op::kCall)) return true;
    }
  }
  return false;
}

bool is_short(const Loop& loop) {
  const auto counted = loop.is_innermost ? CountedLoop::of(loop) : std::nullopt;
  if (!counted || !counted->is_known_not_to_wrap(counted->limit->facts)) return false;
  const Facts& tested = counted->tested->facts;
  return (tested.max - tested.min) / std::abs(counted->stride) <= kMaxUnpolledTrips;
}

}  // namespace

void remove_polls(Graph& graph) {
  for (const Loop* loop : graph.loops()) {
    if (!calls_in_every_iteration(*loop) && !is_short(*loop)) continue;
    for (const Block* block : loop->blocks) {
      if (block->loop != loop) continue;
      for (Node* node : block->nodes()) {
        if (node->is(Op::kPoll)) Graph::remove(node);
      }
    }
  }
}

}  // namespace bromo::optimizer
