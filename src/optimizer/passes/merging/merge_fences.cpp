// Lets several volatile stores share one full fence. That fence only keeps a store before later
// synchronizing reads, so it may wait for the next of those. Deoptimization has one of its own.
#include <algorithm>

#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

bool is_volatile_store(const Node* node) {
  return node->is(Op::kStore) && node->access.ordering == Ordering::kVolatile;
}

// Whether the node may synchronize with another thread, or leave the method other than by
// deoptimizing.
bool needs_earlier_fence(const Node* node) {
  if (node->is(Op::kStore) || node->is(Op::kPoll)) return false;
  return node->effects().writes == Location::kAny || node->is_safepoint() ||
         node->is(Op::kCallLeaf);
}

bool publishes_input(const Node& node, size_t index) {
  const bool is_access = node.is(Op::kLoad) || node.is(Op::kStore);
  return !(is_access && index == 0) && !node.is(Op::kFence) && !node.is(Op::kGuard) &&
         !node.is(Op::kBranch);
}

// No other thread can access a field before its object is published, so nothing can tell where a
// store to it lies among the later reads.
void drop_for_unpublished_objects(Graph& graph) {
  NodeMap<bool> is_private{graph};
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        if (publishes_input(*node, i)) is_private[node->input(i)] = false;
      }
      if (node->is_allocation()) is_private[node] = true;
      // In a loop that the object is older than, a later node may have published it.
      if (is_volatile_store(node) && is_private[node->input(0)] &&
          node->input(0)->block->loop == block->loop) {
        node->access.ordering = Ordering::kAcquireRelease;
      }
    }
  }
}

void sink_out_of(Graph& graph, const Loop& loop) {
  bool has_stores = false;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) {
      if (needs_earlier_fence(node)) return;
      has_stores |= is_volatile_store(node);
    }
  }
  if (!has_stores) return;
  for (const Block* block : loop.blocks) {
    for (Node* node : block->nodes()) {
      if (is_volatile_store(node)) node->access.ordering = Ordering::kAcquireRelease;
    }
    for (const Block* exit : block->successors) {
      if (loop.contains(exit)) continue;
      Node* fence = graph.new_node(Op::kFence, Type::kVoid);
      fence->ordering = Ordering::kVolatile;
      Graph::insert_before(exit->first_after_phis(), fence);
    }
  }
}

void merge_within(const Block& block) {
  Node* earlier = nullptr;
  for (Node* node : block.nodes()) {
    if (is_volatile_store(node)) {
      if (earlier != nullptr) earlier->access.ordering = Ordering::kAcquireRelease;
      earlier = node;
    } else if (needs_earlier_fence(node)) {
      earlier = nullptr;
    }
  }
}

}  // namespace

void merge_fences(Graph& graph) {
  drop_for_unpublished_objects(graph);
  for (const Loop* loop : graph.loops()) {
    if (loop->is_innermost) sink_out_of(graph, *loop);
  }
  for (const Block* block : graph.blocks()) merge_within(*block);
}

}  // namespace bromo::optimizer
