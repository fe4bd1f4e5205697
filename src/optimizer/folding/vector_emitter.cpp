#include "optimizer/folding/vector_emitter.h"

#include <array>

namespace bromo::optimizer {

Node* VectorEmitter::constant(Type type, FunctionRef<int64_t(uint32_t lane)> bits_of) {
  std::array<int64_t, kMaxVectorBytes> lanes{};
  for (uint32_t lane = 0; lane < lane_count(type); ++lane) lanes[lane] = bits_of(lane);
  return graph_.vector_constant(type, std::span{lanes}.first(lane_count(type)));
}

Node* VectorEmitter::extract(Node* vector, uint32_t lane) {
  Node* node = graph_.new_node(Op::kExtractLane, lane_type(vector->type), {vector});
  node->lane = lane;
  return ir_.emit(node);
}

Node* VectorEmitter::reduce(Op reduction, Node* vector) {
  Node* node = graph_.new_node(Op::kReduce, lane_type(vector->type), {vector});
  node->reduction = reduction;
  return ir_.emit(node);
}

Node* VectorEmitter::compare(Condition condition, Node* left, Node* right) {
  Node* node = graph_.new_node(Op::kCompareLanes, mask_for(left->type), {left, right});
  node->condition = condition;
  return ir_.emit(node);
}

Node* VectorEmitter::booleans_of(Node* mask) {
  const Type bytes = vector_of(ValueKind::kByte, lane_count(mask->type));
  return blend(ir_.convert(mask_for(bytes), mask), splat(bytes, 1), splat(bytes, 0));
}

Node* VectorEmitter::emit_access(Op op, Type type, const Access& access,
                                 std::initializer_list<Node*> inputs, Node* mask) {
  Node* node = graph_.new_node(op, type, inputs);
  if (mask != nullptr && !mask->is_splat(-1)) graph_.add_input(node, mask);
  node->access = access;
  return ir_.emit(node);
}

}  // namespace bromo::optimizer
