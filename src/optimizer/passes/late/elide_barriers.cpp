// Takes the barriers off stores into an object that was allocated since the last safepoint, as
// heap/barriers.h allows.
//
// A guard is no safepoint for the code that follows it, but each allocation is one. Yet few
// allocations pause, so a store that only allocations separate from its object's is kAfterPause.
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

constexpr uint32_t kMostObjectsSearched = 32;

// A list of allocations, newest first, which blocks share.
struct Allocation {
  const Node* node;
  const Allocation* older;
  uint32_t count;
};

// What has been allocated since the last safepoint of another kind.
struct FreshObjects {
  FreshObjects common_with(FreshObjects other) const {
    const Allocation* own = list;
    while (own != other.list && own != nullptr && other.list != nullptr) {
      const Allocation*& longer = own->count > other.list->count ? own : other.list;
      longer = longer->older;
    }
    return {own == other.list ? own : nullptr, last == other.last ? last : nullptr};
  }

  bool contains(const Node* object) const {
    for (const Allocation* each = list; each != nullptr; each = each->older) {
      if (each->node == object) return true;
      if (list->count - each->count == kMostObjectsSearched) break;
    }
    return false;
  }

  const Allocation* list = nullptr;
  const Node* last = nullptr;  // The object that no safepoint at all has followed.
};

bool stops_only_to_allocate(const Loop& loop) {
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) {
      if (node->is_safepoint() && !node->is_allocation()) return false;
    }
  }
  return true;
}

FreshObjects fresh_on_entry(const Block& block, BlockMap<FreshObjects>& fresh_at_end) {
  if (block.predecessors.empty()) return {};
  FreshObjects fresh = fresh_at_end[block.predecessors[0]];
  if (block.is_loop_header())
    return {fresh.list != nullptr && stops_only_to_allocate(*block.loop) ? fresh.list : nullptr};
  for (const Block* other : block.predecessors) fresh = fresh.common_with(fresh_at_end[other]);
  return fresh;
}

}  // namespace

void elide_barriers(Graph& graph) {
  BlockMap<FreshObjects> fresh_at_end{graph};
  for (const Block* block : graph.blocks()) {
    FreshObjects fresh = fresh_on_entry(*block, fresh_at_end);
    for (Node* node : block->nodes()) {
      if (node->is_allocation()) {
        const uint32_t count = fresh.list == nullptr ? 1 : fresh.list->count + 1;
        fresh = {graph.arena.make<Allocation>(node, fresh.list, count), node};
      } else if (node->is_safepoint()) {
        fresh = {};
      } else if (node->is(Op::kStore) && node->input(0) == fresh.last) {
        node->access.barrier = Barrier::kNone;
      } else if (node->is(Op::kStore) && node->access.barrier == Barrier::kStrong &&
                 fresh.contains(node->input(0))) {
        node->access.barrier = Barrier::kAfterPause;
      }
    }
    fresh_at_end[block] = fresh;
  }
}

}  // namespace bromo::optimizer
