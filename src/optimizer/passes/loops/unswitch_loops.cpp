// Loop unswitching: makes two versions of a small hot loop that branches on an invariant test, and
// chooses between them once, before the loop.
#include "optimizer/passes/duplicator.h"
#include "optimizer/passes/loops/counted_loop.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

constexpr size_t kMaxLoopNodes = 80;
constexpr float kMinTrips = 6;
// In runs of the header for each entry of the method.
constexpr float kMinFrequency = 4;

const Node* invariant_branch(const Loop& loop) {
  if (!loop.is_innermost || average_trips(loop) < kMinTrips ||
      loop.header()->frequency < kMinFrequency) {
    return nullptr;
  }
  for (const Block* block : loop.blocks) {
    const Node* branch = block->terminator();
    if (branch->is(Op::kBranch) && !loop.contains(branch->input(0)) &&
        !loop.contains(branch->input(1)) && 2 * block->frequency >= loop.header()->frequency) {
      return size_of(loop.blocks) <= kMaxLoopNodes ? branch : nullptr;
    }
  }
  return nullptr;
}

void unswitch(Graph& graph, Duplicator& duplicator, const Loop& loop, const Node& branch) {
  Block* before = loop.preheader();
  Node* entry = entry_of(loop);
  Block* if_true = graph.split_before(entry != nullptr ? entry : before->terminator());
  ArenaVector<Block*> region{1, if_true, graph.arena};
  region.insert(region.end(), loop.blocks.begin(), loop.blocks.end());
  Block* if_false = duplicator.copy_region(region).front();

  Graph::append(before, graph.clone(branch))->tests_non_null = false;
  Graph::add_edge(before, if_true);
  Graph::add_edge(before, if_false);
  if_true->probability = branch.block->successors[0]->probability;
  if_false->probability = branch.block->successors[1]->probability;
}

}  // namespace

bool unswitch_loops(Graph& graph) {
  ArenaVector<std::pair<const Loop*, const Node*>> chosen{graph.arena};
  for (const Loop* loop : graph.loops()) {
    if (const Node* branch = invariant_branch(*loop)) chosen.emplace_back(loop, branch);
  }
  if (chosen.empty()) return false;
  Duplicator duplicator{graph};
  for (const auto& [loop, branch] : chosen) unswitch(graph, duplicator, *loop, *branch);
  duplicator.finish();
  return true;
}

}  // namespace bromo::optimizer
