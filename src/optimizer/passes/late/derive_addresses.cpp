// Turns a reference that a hot loop keeps going through into an address, once, before the loop. An
// element's address then takes no extra instruction, and a field's no index register.
//
// Invariant: the loop's only safepoints are polls. Each lists the address with its object, from
// which the poll's slow path computes the address again.
#include <algorithm>

#include "optimizer/passes/loops/counted_loop.h"
#include "optimizer/passes/passes.h"
#include "target/target_description.h"

namespace bromo::optimizer {
namespace {

constexpr float kMinTrips = 6;
constexpr size_t kMaxAddresses = kRegisterCount * 3 / 8;

bool is_plain_access(const Node* node) {
  return node->is(Op::kLoad) || node->is(Op::kStore) || node->is_vector_access();
}

// With complex addresses, a store to a field gains too: processors forward a store to a load at
// once only if neither has an index register.
bool gains_from_address(const Node* access) {
  const bool is_indexed = !access->input(1)->is_constant();
  if (!target_description().has_complex_addresses) return is_indexed || !references_are_addresses();
  if (references_are_addresses()) return false;
  return is_indexed ? access->access.scale != 0 || window_base != 0 : access->is(Op::kStore);
}

bool wants_address(const Loop& loop, const Node* node) {
  if (!is_plain_access(node) || 2 * node->block->frequency < loop.header()->frequency) return false;
  const Node* base = node->input(0);
  return gains_from_address(node) && base->type == Type::kRef && !base->is_null() &&
         !loop.contains(base);
}

// An address with an index has room for no displacement, unless addresses are complex.
int32_t best_offset(const Loop& loop, const Node* object) {
  if (target_description().has_complex_addresses) return 0;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) {
      if (is_plain_access(node) && node->input(0) == object && !node->input(1)->is_constant())
        return kArrayElementsOffset;
    }
  }
  return 0;
}

void derive(Graph& graph, const Loop& loop) {
  ArenaVector<Node*> objects{graph.arena};
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) {
      if (node->is_safepoint() && !node->is(Op::kPoll)) return;
      if (objects.size() < kMaxAddresses && wants_address(loop, node) &&
          std::ranges::count(objects, node->input(0)) == 0) {
        objects.push_back(node->input(0));
      }
    }
  }
  for (Node* object : objects) {
    Node* address = graph.new_node(Op::kAddress, Type::kLong, {object, graph.int_constant(0)});
    address->access = Access::at(Location::kImmutable, best_offset(loop, object), ValueKind::kByte);
    Graph::insert_before(loop.preheader()->terminator(), address);
    for (const Block* block : loop.blocks) {
      for (Node* node : block->nodes()) {
        if (is_plain_access(node) && node->input(0) == object) {
          node->inputs[0] = address;
          node->access.offset -= address->access.offset;
        }
        if (!node->is(Op::kPoll)) continue;
        graph.add_input(node, address);
        graph.add_input(node, object);
      }
    }
  }
}

}  // namespace

void derive_addresses(Graph& graph) {
  for (const Loop* loop : graph.loops()) {
    if (loop->is_innermost && average_trips(*loop) >= kMinTrips) derive(graph, *loop);
  }
}

}  // namespace bromo::optimizer
