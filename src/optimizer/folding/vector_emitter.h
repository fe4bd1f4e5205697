// Makes the nodes of vectors and masks that an emitter's `unary` and `binary` do not.
#pragma once

#include "optimizer/folding/emitter.h"

namespace bromo::optimizer {

class VectorEmitter {
 public:
  explicit VectorEmitter(Emitter& emitter) : ir_{emitter}, graph_{emitter.graph} {}

  // --- Constants. A lane has the bits of a scalar constant; a mask's has -1 or 0.

  Node* constant(Type type, FunctionRef<int64_t(uint32_t lane)> bits_of);
  Node* splat(Type type, int64_t bits) {
    return constant(type, [&](uint32_t) { return bits; });
  }
  // Each lane of integers holds its own number.
  Node* iota(Type type) {
    return constant(type, [](uint32_t lane) { return int64_t{lane}; });
  }

  // --- Lanes

  Node* broadcast(Type type, Node* scalar) { return ir_.unary(Op::kBroadcast, type, scalar); }
  Node* bit_cast(Type type, Node* vector) { return ir_.unary(Op::kBitCast, type, vector); }
  Node* extract(Node* vector, uint32_t lane);
  Node* reduce(Op reduction, Node* vector);
  Node* permute(Node* indices, Node* table) {
    return emit(Op::kPermute, table->type, {indices, table});
  }

  // --- Masks

  Node* compare(Condition condition, Node* left, Node* right);
  Node* blend(Node* mask, Node* if_set, Node* if_clear) {
    return emit(Op::kBlend, if_set->type, {mask, if_set, if_clear});
  }
  // Also of a vector.
  Node* invert(Node* mask) { return ir_.binary(Op::kXor, mask, splat(mask->type, -1)); }
  Node* bits_of(Node* mask) { return ir_.unary(Op::kMaskToBits, Type::kLong, mask); }
  // The mask of the first lanes. `count` is a kInt from 0 to the number of lanes.
  Node* first_lanes(Type mask, Node* count) { return ir_.unary(Op::kFirstLanes, mask, count); }
  // Between a mask and as many bytes, each 0 or 1.
  Node* booleans_of(Node* mask);
  Node* mask_of_booleans(Type mask, Node* bytes) {
    return ir_.convert(mask, compare(Condition::kNotEqual, bytes, splat(bytes->type, 0)));
  }
  Test any_true(Node* mask) {
    return {Condition::kNotEqual, bits_of(mask), graph_.long_constant(0)};
  }

  // --- Memory. `mask` may be null.

  Node* load(Type type, const Access& access, Node* base, Node* index, Node* mask = nullptr) {
    return emit_access(Op::kLoadVector, type, access, {base, index}, mask);
  }
  void store(const Access& access, Node* base, Node* index, Node* value, Node* mask = nullptr) {
    emit_access(Op::kStoreVector, Type::kVoid, access, {base, index, value}, mask);
  }
  Node* gather(Type type, const Access& access, Node* base, Node* indices, Node* mask = nullptr) {
    return emit_access(Op::kGather, type, access, {base, graph_.int_constant(0), indices}, mask);
  }
  void scatter(const Access& access, Node* base, Node* indices, Node* value, Node* mask = nullptr) {
    emit_access(Op::kScatter, Type::kVoid, access, {base, graph_.int_constant(0), value, indices},
                mask);
  }

  Node* emit(Op op, Type type, std::initializer_list<Node*> inputs) {
    return ir_.emit(graph_.new_node(op, type, inputs));
  }

 private:
  Node* emit_access(Op op, Type type, const Access& access, std::initializer_list<Node*> inputs,
                    Node* mask);

  Emitter& ir_;
  Graph& graph_;
};

}  // namespace bromo::optimizer
