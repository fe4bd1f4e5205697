// Constant folding and algebra of vectors and masks.
#include <algorithm>

#include "optimizer/folding/folding.h"
#include "optimizer/folding/vector_emitter.h"

namespace bromo::optimizer {
namespace {

bool is_vector_constant(const Node* node) { return node->is(Op::kVectorConstant); }

// Indices and masks are computed from constants by these few operations.
Node* evaluate_lanes(VectorEmitter& vectors, const Node& node) {
  const auto lanewise = [&](auto compute) {
    return vectors.constant(node.type, [&](uint32_t lane) {
      return static_cast<int64_t>(compute(static_cast<uint64_t>(node.input(0)->lanes[lane]),
                                          static_cast<uint64_t>(node.inputs.back()->lanes[lane])));
    });
  };
  if (!has_lanes(node.type) || has_floating_lanes(node.type) ||
      has_floating_lanes(node.input(0)->type)) {
    return nullptr;
  }
  switch (node.op) {
    case Op::kAdd: return lanewise(std::plus{});
    case Op::kSub: return lanewise(std::minus{});
    case Op::kMul: return lanewise(std::multiplies{});
    case Op::kAnd: return lanewise(std::bit_and{});
    case Op::kOr: return lanewise(std::bit_or{});
    case Op::kXor: return lanewise(std::bit_xor{});
    case Op::kConvert: return lanewise([](uint64_t bits, uint64_t) { return bits; });
    default: return nullptr;
  }
}

// With a constant operand whose lanes are all 0, or all -1.
Node* fold_bitwise(const Node& node) {
  Node* left = node.input(0);
  Node* right = node.input(1);
  if (node.is(Op::kXor) && left->is(Op::kXor) && left->input(1) == right) return left->input(0);
  if (right->is_splat(0)) return node.is(Op::kAnd) ? right : left;
  if (!right->is_splat(-1) || node.is(Op::kXor)) return nullptr;
  return node.is(Op::kAnd) ? left : right;
}

Node* fold_blend(VectorEmitter& vectors, const Node& node) {
  Node* mask = node.input(0);
  if (mask->is_splat(-1) || node.input(1) == node.input(2)) return node.input(1);
  if (mask->is_splat(0)) return node.input(2);
  if (!mask->is(Op::kXor) || !mask->input(1)->is_splat(-1)) return nullptr;
  return vectors.blend(mask->input(0), node.input(2), node.input(1));
}

Node* fold_bit_cast(VectorEmitter& vectors, const Node& node) {
  Node* value = node.input(0);
  if (value->type == node.type) return value;
  if (value->is_splat(0)) return vectors.splat(node.type, 0);
  if (is_vector_constant(value) && integer_vector_for(value->type) == integer_vector_for(node.type))
    return vectors.constant(node.type, [&](uint32_t lane) { return value->lanes[lane]; });
  if (!value->is(Op::kBitCast)) return nullptr;
  const uint32_t needed = std::min(vector_bytes(node.type), vector_bytes(value->input(0)->type));
  return vector_bytes(value->type) >= needed ? vectors.bit_cast(node.type, value->input(0))
                                             : nullptr;
}

Node* fold_mask_to_bits(Graph& graph, const Node* mask) {
  if (!is_vector_constant(mask)) return nullptr;
  uint64_t bits = 0;
  for (size_t lane = 0; lane < mask->lanes.size(); ++lane)
    bits |= static_cast<uint64_t>(mask->lanes[lane] & 1) << lane;
  return graph.long_constant(static_cast<int64_t>(bits));
}

Node* fold_from_scalar(VectorEmitter& vectors, const Node& node) {
  if (!node.input(0)->is_constant()) return nullptr;
  const int64_t bits = node.input(0)->bits;
  return vectors.constant(node.type, [&](uint32_t lane) -> int64_t {
    if (node.is(Op::kBroadcast)) return bits;
    return node.is(Op::kFirstLanes) ? -int64_t{lane < bits} : -(bits >> lane & 1);
  });
}

}  // namespace

Node* fold_lanes(Emitter& emitter, Node* node) {
  VectorEmitter vectors{emitter};
  if (std::ranges::all_of(node->inputs, is_vector_constant)) {
    if (Node* constant = evaluate_lanes(vectors, *node)) return constant;
  }
  if (node->has(kCommutative) && is_vector_constant(node->input(0)))
    std::swap(node->inputs[0], node->inputs[1]);
  Node* first = node->input(0);
  switch (node->op) {
    case Op::kAdd:
    case Op::kSub:
      return !has_floating_lanes(node->type) && node->input(1)->is_splat(0) ? first : nullptr;
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor: return fold_bitwise(*node);
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
    case Op::kRotateLeft:
      // One count for all lanes is cheaper than a count for each.
      if (Node* counts = node->input(1); counts->is_splat()) {
        node->inputs[1] = emitter.graph.int_constant(counts->lanes[0]);
      } else if (counts->is(Op::kBroadcast) && counts->input(0)->type == Type::kInt) {
        node->inputs[1] = counts->input(0);
      }
      return nullptr;
    case Op::kConvert: return first->type == node->type ? first : nullptr;
    case Op::kBitCast: return fold_bit_cast(vectors, *node);
    case Op::kBlend: return fold_blend(vectors, *node);
    case Op::kBroadcast:
    case Op::kFirstLanes:
    case Op::kBitsToMask: return fold_from_scalar(vectors, *node);
    case Op::kMaskToBits: return fold_mask_to_bits(emitter.graph, first);
    case Op::kExtractLane:
      return is_vector_constant(first)
                 ? emitter.graph.constant(node->type, first->lanes[node->lane])
                 : nullptr;
    case Op::kUnboxVector:
      return first->is(Op::kBoxVector) && first->input(2)->type == node->type ? first->input(2)
                                                                              : nullptr;
    default: return nullptr;
  }
}

Facts range_from_lanes(const Node& node) {
  const Type vector = node.input(0)->type;
  if (!node.is(Op::kMaskToBits)) return Facts::of(lane_kind(vector));
  return lane_count(vector) < 64 ? Facts::range(0, (int64_t{1} << lane_count(vector)) - 1)
                                 : Facts{};
}

}  // namespace bromo::optimizer
