#include "optimizer/backend/selection/lane_selector.h"

namespace bromo::optimizer::machine {

void LaneSelector::select_vector() {
  if (node_->is(Op::kStoreVector)) return store(*node_);
  current_ = nullptr;
  const Lanes computed = node_->is(Op::kFirstLanes) ? first_lanes(*node_) : compute(*node_);
  if (node_->type == Type::kVoid) return;
  if (current_ == nullptr || current_->result != computed.value) copy(computed.as(node_->type));
  current_->result = result();
}

LaneSelector::Lanes LaneSelector::first_lanes(const Node& node) {
  const Type counts = integer_vector_for(node.type);
  return compare(Condition::kGreater, broadcast(counts, lanes_of(node.input(0))),
                 constant(counts, [](uint32_t lane) { return int64_t{lane}; }));
}

// A cast that adds no bytes needs no instruction.
LaneSelector::Lanes LaneSelector::lanes_of(const Node* node) {
  const Type type = node->type;
  while (has_lanes(type) && node->is(Op::kBitCast) &&
         vector_bytes(node->type) <= vector_bytes(node->input(0)->type)) {
    node = node->input(0);
  }
  return {type, value_of(node)};
}

LaneSelector::Lanes LaneSelector::constant(Type type, FunctionRef<int64_t(uint32_t lane)> bits_of) {
  return {type, lowering_.vector_constant(type, bits_of_lanes(type, bits_of))};
}

LaneSelector::Lanes LaneSelector::splat(Type type, int64_t bits) {
  return constant(type, [&](uint32_t) { return bits; });
}

LaneSelector::Lanes LaneSelector::sign_bits(Type type) {
  return splat(type, INT64_MIN >> (64 - 8 * lane_bytes(type)));
}

LaneSelector::Lanes LaneSelector::byte_pattern(Type type,
                                               FunctionRef<int64_t(uint32_t byte)> source_of) {
  return constant(with_lanes_of(ValueKind::kByte, type), source_of);
}

}  // namespace bromo::optimizer::machine
