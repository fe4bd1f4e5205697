// Rewrites what only the passes understand into what the backend emits, and turns a division by a
// constant into a multiplication (Granlund and Montgomery, PLDI 1994, section 5).
#include <bit>

#include "optimizer/folding/emitter.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

Node* lower_compare(Emitter& emitter, const Node* compare) {
  Node* left = compare->input(0);
  Node* right = compare->input(1);
  // Both tests fail with a NaN, so the value that is left has to be the result for a NaN.
  const int64_t last = is_floating(left->type) ? compare->unordered_result : 1;
  Graph& graph = emitter.graph;
  Node* unequal = emitter.select({last < 0 ? Condition::kGreater : Condition::kLess, left, right},
                                 graph.int_constant(-last), graph.int_constant(last));
  return emitter.select({Condition::kEqual, left, right}, graph.int_constant(0), unequal);
}

// The signed quotient, rounded towards zero. `divisor` is above 1.
Node* quotient_by(Emitter& emitter, Node* dividend, uint64_t divisor) {
  const int width = dividend->type == Type::kInt ? 32 : 64;
  const int log = std::bit_width(divisor - 1);
  Node* sign = emitter.binary_constant(Op::kShr, dividend, width - 1);
  if (std::has_single_bit(divisor)) {
    Node* rounding = emitter.binary_constant(Op::kUshr, sign, width - log);
    return emitter.binary_constant(Op::kShr, emitter.binary(Op::kAdd, dividend, rounding), log);
  }
  const auto multiplier = static_cast<int64_t>((__uint128_t{1} << (width - 1 + log)) / divisor + 1);
  Node* floor = nullptr;
  if (dividend->type == Type::kInt) {
    Node* product =
        emitter.binary_constant(Op::kMul, emitter.convert(Type::kLong, dividend), multiplier);
    floor =
        emitter.convert(Type::kInt, emitter.binary_constant(Op::kShr, product, width - 1 + log));
  } else {
    Node* high = emitter.binary_constant(Op::kMulHigh, dividend, multiplier);
    floor = emitter.binary_constant(Op::kShr, emitter.binary(Op::kAdd, high, dividend), log - 1);
  }
  return emitter.binary(Op::kSub, floor, sign);
}

// The unsigned quotient. `divisor` is above 2, and no power of two. The multiplier has one bit more
// than the type, which the addition stands for (section 4).
Node* unsigned_quotient_by(Emitter& emitter, Node* dividend, uint64_t divisor) {
  const int log = std::bit_width(divisor - 1);
  if (dividend->type == Type::kInt) {
    const auto reciprocal = static_cast<int64_t>(UINT64_MAX / divisor + 1);
    Node* wide = emitter.unary(Op::kZeroExtend, Type::kLong, dividend);
    return emitter.convert(Type::kInt,
                           emitter.binary_constant(Op::kUnsignedMulHigh, wide, reciprocal));
  }
  const __uint128_t scaled = __uint128_t{1} << (63 + log);
  // A multiplier that fits will do if it is rounded up by little enough.
  if (divisor - scaled % divisor <= uint64_t{1} << (log - 1)) {
    const auto multiplier = static_cast<int64_t>(scaled / divisor + 1);
    return emitter.binary_constant(
        Op::kUshr, emitter.binary_constant(Op::kUnsignedMulHigh, dividend, multiplier), log - 1);
  }
  const auto multiplier =
      static_cast<int64_t>((((__uint128_t{1} << log) - divisor) << 64) / divisor + 1);
  Node* high = emitter.binary_constant(Op::kUnsignedMulHigh, dividend, multiplier);
  Node* half = emitter.binary_constant(Op::kUshr, emitter.binary(Op::kSub, dividend, high), 1);
  return emitter.binary_constant(Op::kUshr, emitter.binary(Op::kAdd, high, half), log - 1);
}

Node* lower_unsigned_division(Emitter& emitter, const Node* node) {
  Node* dividend = node->input(0);
  Node* divisor = node->input(1);
  if (!divisor->is_constant() || divisor->bits <= 0 ||
      std::has_single_bit(static_cast<uint64_t>(divisor->bits))) {
    return nullptr;
  }
  Node* quotient = unsigned_quotient_by(emitter, dividend, divisor->bits);
  return node->is(Op::kUnsignedDiv)
             ? quotient
             : emitter.binary(Op::kSub, dividend, emitter.binary(Op::kMul, quotient, divisor));
}

// Swaps neighbouring bits, then pairs, then nibbles, and then reverses the bytes.
Node* lower_bit_reversal(Emitter& emitter, Node* value) {
  for (const int distance : {1, 2, 4}) {
    const auto low_parts = static_cast<int64_t>(UINT64_MAX / ((1U << distance) + 1));
    Node* raised = emitter.binary_constant(
        Op::kShl, emitter.binary_constant(Op::kAnd, value, low_parts), distance);
    Node* lowered = emitter.binary_constant(
        Op::kAnd, emitter.binary_constant(Op::kUshr, value, distance), low_parts);
    value = emitter.binary(Op::kAdd, raised, lowered);
  }
  return emitter.unary(Op::kReverseBytes, value->type, value);
}

Node* lower_division(Emitter& emitter, const Node* node) {
  Node* dividend = node->input(0);
  const Node* divisor = node->input(1);
  if (!is_integral(node->type) || !divisor->is_constant() ||
      divisor->bits == Facts::of(node->type).min) {
    return nullptr;
  }
  const int64_t magnitude = divisor->bits < 0 ? -divisor->bits : divisor->bits;
  if (magnitude <= 1) return nullptr;
  Node* quotient = quotient_by(emitter, dividend, magnitude);
  if (node->is(Op::kRem)) {
    return emitter.binary(Op::kSub, dividend,
                          emitter.binary_constant(Op::kMul, quotient, magnitude));
  }
  return divisor->bits < 0 ? emitter.unary(Op::kNeg, node->type, quotient) : quotient;
}

}  // namespace

void lower(Graph& graph) {
  Emitter emitter{graph};
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      emitter.move_before(node);
      if (node->is(Op::kCompare)) {
        Graph::replace(node, lower_compare(emitter, node));
      } else if (node->has(kLowered)) {
        Graph::remove(node);
      } else if (node->is(Op::kDiv) || node->is(Op::kRem)) {
        if (Node* value = lower_division(emitter, node)) Graph::replace(node, value);
      } else if (node->is(Op::kUnsignedDiv) || node->is(Op::kUnsignedRem)) {
        if (Node* value = lower_unsigned_division(emitter, node)) Graph::replace(node, value);
      } else if (node->is(Op::kReverseBits) && is_integral(node->type)) {
        Graph::replace(node, lower_bit_reversal(emitter, node->input(0)));
      }
    }
  }
}

}  // namespace bromo::optimizer
