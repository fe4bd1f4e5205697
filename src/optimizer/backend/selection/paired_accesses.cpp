#include "optimizer/backend/selection/paired_accesses.h"

#include <cstdlib>

namespace bromo::optimizer {
namespace {

constexpr uint32_t kLookBack = 32;

bool is_plain_load(const Node& node) {
  return (node.is(Op::kLoad) || node.is(Op::kLoadVector)) && node.access.is_plain();
}
bool is_plain_store(const Node& node) {
  return (node.is(Op::kStore) || node.is(Op::kStoreVector)) && node.access.is_plain();
}

Type type_moved_by(const Node& access) {
  return is_plain_store(access) ? access.input(2)->type : access.type;
}
uint32_t bytes_moved_by(const Node& access) {
  return access.is_vector_access() ? vector_bytes(type_moved_by(access))
                                   : size_in_bytes(access.access.kind);
}

bool can_be_paired(const Node& node) {
  return (is_plain_load(node) || is_plain_store(node)) && node.access.barrier == Barrier::kNone &&
         node.input(1)->is_constant(0) && bytes_moved_by(node) >= sizeof(int32_t);
}

bool are_neighbours(const Node& first, const Node& second) {
  return first.op == second.op && can_be_paired(first) && first.input(0) == second.input(0) &&
         type_moved_by(first) == type_moved_by(second) &&
         bytes_moved_by(first) == bytes_moved_by(second) &&
         std::abs(int64_t{first.access.offset} - second.access.offset) == bytes_moved_by(first);
}

// The earlier access, with nothing between the two that either would have to wait for. So each
// stays the first access after its kFaultGuard, if it has one.
Node* find_partner(const Node& second, NodeMap<bool>& is_paired) {
  Node* node = second.previous;
  for (uint32_t step = 0; step < kLookBack && node != nullptr; ++step, node = node->previous) {
    if (!is_paired[node] && are_neighbours(*node, second)) return node;
    const bool is_independent = node->has(kPure) || node->is(Op::kAddress) ||
                                (is_plain_load(second) && is_plain_load(*node));
    if (!is_independent) break;
  }
  return nullptr;
}

}  // namespace

void pair_accesses(Graph& graph) {
  NodeMap<bool> is_paired{graph};
  for (const Block* block : graph.blocks()) {
    for (Node* second : block->nodes()) {
      Node* first = can_be_paired(*second) ? find_partner(*second, is_paired) : nullptr;
      if (first == nullptr) continue;
      is_paired[first] = is_paired[second] = true;
      if (is_plain_load(*second)) {
        Graph::remove(second);
        Graph::insert_before(first->next, second);
      } else {
        Graph::remove(first);
        Graph::insert_before(second, first);
      }
    }
  }
}

}  // namespace bromo::optimizer
