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
  for (const Loop* loop : graph.loops()) {
    if (loop->is_innermost) sink_out_of(graph, *loop);
  }
  for (const Block* block : graph.blocks()) merge_within(*block);
}

}  // namespace bromo::optimizer
