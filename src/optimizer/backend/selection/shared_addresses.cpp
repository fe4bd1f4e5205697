#include "optimizer/backend/selection/shared_addresses.h"

namespace bromo::optimizer {
namespace {

// How many addresses are remembered, and how many nodes are searched ahead.
constexpr uint32_t kRemembered = 12;
constexpr uint32_t kLookAhead = 48;

// A list of the addresses since the last safepoint. Blocks share its older part.
struct KnownAddress {
  Node* address;
  const KnownAddress* older;
  uint32_t length;
};

const KnownAddress* common_part(const KnownAddress* first, const KnownAddress* second) {
  for (uint32_t step = 0; first != second; ++step) {
    if (first == nullptr || second == nullptr || step == 2 * kRemembered) return nullptr;
    const KnownAddress*& longer = first->length > second->length ? first : second;
    longer = longer->older;
  }
  return first;
}

bool is_memory_access(const Node& node) { return node.has(kAccesses) && !node.is(Op::kAddress); }

// Whether the access itself can add its index.
bool takes_index(const Node& node) {
  const Access& access = node.access;
  const Type value = node.is(Op::kStoreVector) ? node.input(2)->type : node.type;
  const uint32_t bytes = node.is_vector_access() ? vector_bytes(value) : size_in_bytes(access.kind);
  return access.offset == 0 && (access.scale == 0 || 1U << access.scale == bytes);
}

class AddressSharing {
 public:
  explicit AddressSharing(Graph& graph) : graph_{graph}, at_exit_{graph} {}

  void run() {
    for (const Block* block : graph_.blocks()) {
      // A latch comes after its header, so nothing is known on entry to a loop.
      known_ = block->predecessors.empty() ? nullptr : at_exit_[block->predecessors.front()];
      for (const Block* predecessor : block->predecessors)
        known_ = common_part(known_, at_exit_[predecessor]);
      for (Node* node : block->nodes()) {
        if (node->is_safepoint() || node->is(Op::kCallLeaf)) known_ = nullptr;
        if (is_memory_access(*node)) rewrite(*node);
      }
      at_exit_[block] = known_;
    }
  }

 private:
  void rewrite(Node& node) {
    Node* const original_base = node.input(0);
    const bool is_object = original_base->type == Type::kRef && !original_base->is_null();
    if (!is_object && (original_base->type != Type::kLong || original_base->has(kFloating))) return;
    Node* const zero = graph_.int_constant(0);
    if (is_object && !references_are_addresses()) node.inputs[0] = address_for(node, zero, 0);

    const IndexTerms index = split_index(node.input(1));
    const int64_t offset = node.access.offset + index.constant * (int64_t{1} << node.access.scale);
    if (!fits_in_offset(offset)) return;
    node.access.offset = static_cast<int32_t>(offset);
    if (index.variable != node.input(1))
      node.inputs[1] = index.variable == nullptr ? zero : node.input(1)->input(0);
    if (index.variable == nullptr) return;
    if (takes_index(node) && !has_neighbour(node, original_base)) return;
    node.inputs[0] = address_for(node, node.input(1), node.access.scale);
    node.inputs[1] = zero;
  }

  static bool fits_in_offset(int64_t offset) { return offset == static_cast<int32_t>(offset); }

  // Whether a later access of the block adds a constant to the same index.
  static bool has_neighbour(const Node& node, const Node* base) {
    const Node* later = node.next;
    for (uint32_t step = 0; step < kLookAhead && later != nullptr; ++step, later = later->next) {
      if (!is_memory_access(*later) || later->input(0) != base) continue;
      const IndexTerms index = split_index(later->input(1));
      if (index.variable == node.input(1) && (index.constant != 0 || later->access.offset != 0))
        return true;
    }
    return false;
  }

  // The base of `access` with this index.
  Node* address_for(Node& access, Node* index, uint8_t scale) {
    const KnownAddress* known = known_;
    for (uint32_t step = 0; step < kRemembered && known != nullptr; ++step, known = known->older) {
      const Node& address = *known->address;
      if (address.input(0) == access.input(0) && address.input(1) == index &&
          address.access.scale == scale) {
        return known->address;
      }
    }
    Node* address = graph_.new_node(Op::kAddress, Type::kLong, {access.input(0), index});
    address->origin = access.origin;
    address->access = Access::at(access.access.location, 0, ValueKind::kByte);
    address->access.scale = scale;
    known_ = graph_.arena.make<KnownAddress>(address, known_,
                                             known_ == nullptr ? 1 : known_->length + 1);
    return Graph::insert_before(&access, address);
  }

  Graph& graph_;
  BlockMap<const KnownAddress*> at_exit_;
  const KnownAddress* known_ = nullptr;
};

bool is_small_constant(const Node* node) {
  constexpr int64_t kLimit = int64_t{1} << 24;
  return node->is_constant() && node->bits > -kLimit && node->bits < kLimit;
}

}  // namespace

IndexTerms split_index(const Node* index) {
  if (is_small_constant(index)) return {nullptr, index->bits};
  if (!index->is(Op::kAdd) || !is_small_constant(index->input(1))) return {index, 0};
  // A 32-bit sum is not negative, but what it adds to may be, and is not sign-extended.
  const int64_t addend = index->input(1)->bits;
  const bool is_exact = index->type == Type::kLong || addend < 0 || index->input(0)->facts.min >= 0;
  return is_exact ? IndexTerms{index->input(0), addend} : IndexTerms{index, 0};
}

void share_addresses(Graph& graph) { AddressSharing{graph}.run(); }

}  // namespace bromo::optimizer
