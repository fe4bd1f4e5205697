// Removes the poll of a loop that is sure to end soon. A call in a loop is no substitute for a
// poll, as a callee without a frame does not poll.
#include "optimizer/passes/loops/counted_loop.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

constexpr int64_t kMaxUnpolledTrips = 4096;

bool is_short(const Loop& loop) {
  const auto counted = loop.is_innermost ? CountedLoop::of(loop) : std::nullopt;
  if (!counted || !counted->is_known_not_to_wrap(counted->limit->facts)) return false;
  const Facts& tested = counted->tested->facts;
  return (tested.max - tested.min) / std::abs(counted->stride) <= kMaxUnpolledTrips;
}

}  // namespace

void remove_polls(Graph& graph) {
  for (const Loop* loop : graph.loops()) {
    if (!is_short(*loop)) continue;
    for (const Block* block : loop->blocks) {
      for (Node* node : block->nodes()) {
        if (node->is(Op::kPoll)) Graph::remove(node);
      }
    }
  }
}

}  // namespace bromo::optimizer
