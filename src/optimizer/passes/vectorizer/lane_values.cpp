#include "optimizer/passes/vectorizer/lane_values.h"

#include <algorithm>
#include <bit>

#include "optimizer/ir/vector_support.h"

namespace bromo::optimizer {
namespace {

constexpr uint32_t kTooWide = 16;

// The narrowest lanes, of at least `bytes`, in which the processor has the operation.
uint32_t supported_bytes(const Node& node, Op op, uint32_t bytes) {
  const auto is_supported = [&] {
    const Type type = vector_of(integer_kind(bytes), 16 / bytes);
    return has_vector_operation(op, type, is_shift_or_rotation(op) ? Type::kInt : type);
  };
  while (bytes < bytes_of(node.type) && !is_supported()) bytes *= 2;
  return bytes;
}

// The fewest bytes in which two integers keep their order, with a sign or without.
uint32_t ordered_bytes(const Node* left, const Node* right) {
  return std::min(std::max(signed_bytes(left), signed_bytes(right)),
                  std::max(unsigned_bytes(left), unsigned_bytes(right)));
}

bool keep_their_signs(const Node* left, const Node* right, uint32_t bytes) {
  return signed_bytes(left) <= bytes && signed_bytes(right) <= bytes;
}

Condition without_sign(Condition condition) {
  switch (condition) {
    case Condition::kLess: return Condition::kBelow;
    case Condition::kLessEqual: return Condition::kBelowEqual;
    case Condition::kGreater: return Condition::kAbove;
    case Condition::kGreaterEqual: return Condition::kAboveEqual;
    default: return condition;
  }
}

}  // namespace

uint32_t signed_bytes(const Node* value) {
  const auto magnitude = static_cast<uint64_t>(std::max(~value->facts.min, value->facts.max));
  return std::min(std::bit_ceil<uint32_t>(std::bit_width(magnitude) / 8 + 1),
                  bytes_of(value->type));
}

uint32_t unsigned_bytes(const Node* value) {
  if (value->facts.min < 0) return kTooWide;
  return std::bit_ceil<uint32_t>((std::bit_width(static_cast<uint64_t>(value->facts.max)) + 7) / 8);
}

Node* operand_of_abs(const Node& node) {
  if (!node.is(Op::kSelect) || node.condition != Condition::kLess || !is_integral(node.type))
    return nullptr;
  Node* value = node.input(0);
  const bool is_abs = node.input(1)->is_constant(0) && node.input(3) == value &&
                      node.input(2)->is(Op::kNeg) && node.input(2)->input(0) == value;
  return is_abs ? value : nullptr;
}

LaneValues::LaneValues(Emitter& emitter, const LoopBody& body, Leaves& leaves, uint32_t lanes)
    : ir_{emitter},
      vectors_{emitter},
      body_{body},
      leaves_{leaves},
      lanes_{lanes},
      values_{emitter.graph.arena.make_array<Widths>(body.size())},
      masks_{emitter.graph.arena.make_array<Widths>(body.loop.blocks.size())} {}

Type LaneValues::type_for(Type scalar, uint32_t bytes) const {
  if (!is_floating(scalar)) return vector_of(integer_kind(bytes), lanes_);
  return vector_of(scalar == Type::kFloat ? ValueKind::kFloat : ValueKind::kDouble, lanes_);
}

Node* LaneValues::fail(Type type) {
  has_failed_ = true;
  return vectors_.splat(type, 0);
}

// --- Widths

Node* LaneValues::resize(Node* vector, uint32_t bytes) {
  if (has_floating_lanes(vector->type)) return vector;
  const Type type = type_for(Type::kInt, bytes);
  return ir_.convert(is_mask(vector->type) ? mask_for(type) : type, vector);
}

Node* LaneValues::zero_extend(Node* vector, uint32_t bytes) {
  if (bytes <= lane_bytes(vector->type)) return resize(vector, bytes);
  return ir_.unary(Op::kZeroExtend, type_for(Type::kInt, bytes), vector);
}

Node* LaneValues::broadcast(Node* scalar, uint32_t bytes) {
  const Type type = type_for(scalar->type, bytes);
  return vectors_.broadcast(type, ir_.convert(lane_type(type), scalar));
}

// --- Values

Node* LaneValues::of(Node* value, uint32_t bytes) {
  if (value->type == Type::kRef) return fail(type_for(Type::kInt, bytes));
  if (!body_.loop.contains(value)) return broadcast(value, bytes);
  if (value->is(Op::kLoad)) {
    Node* elements = leaves_.loaded(value);
    const ValueKind kind = value->access.kind;
    const bool has_no_sign = kind == ValueKind::kChar || kind == ValueKind::kBoolean;
    return has_no_sign ? zero_extend(elements, bytes) : resize(elements, bytes);
  }
  // What comes from wide elements is narrowed once, at the end.
  const uint32_t own_bytes = bytes_of(value->type);
  const uint32_t working_bytes = std::min(std::max(bytes, body_.source_bytes(value)), own_bytes);
  Node*& known = values_[body_.position(value)][std::countr_zero(working_bytes)];
  if (known == nullptr) known = compute(value, working_bytes);
  return resize(known, bytes);
}

// The lanes of the result may be wider than `bytes`, or narrower if they hold the whole value.
Node* LaneValues::compute(Node* node, uint32_t bytes) {
  const Type type = type_for(node->type, bytes_of(node->type));
  if (node->is(Op::kPhi) && node->block == body_.loop.header())
    return body_.is_induction(node) ? leaves_.induced(node, bytes) : fail(type);
  if (Node* operand = operand_of_abs(*node)) {
    Node* vector =
        of(operand, supported_bytes(*node, Op::kAbs, std::max(bytes, signed_bytes(operand))));
    return ir_.unary(Op::kAbs, vector->type, vector);
  }
  switch (node->op) {
    case Op::kPhi:
    case Op::kSelect: return choose(node, [&](Node* value) { return of(value, bytes); });
    case Op::kConvert:
      if (is_integral(node->type) && is_integral(node->input(0)->type))
        return of(node->input(0), bytes);
      return ir_.convert(type, of(node->input(0)));
    case Op::kBitCast: return vectors_.bit_cast(type, of(node->input(0)));
    case Op::kHalfToFloat: return ir_.unary(node->op, type, of(node->input(0), 2));
    case Op::kFloatToHalf: return ir_.unary(node->op, type_for(Type::kInt, 2), of(node->input(0)));
    default:
      return is_floating(node->type) ? lanewise(node, bytes_of(node->type))
                                     : compute_integer(node, bytes);
  }
}

Node* LaneValues::compute_integer(Node* node, uint32_t bytes) {
  Node* left = node->input(0);
  const Node* right = node->inputs.back();
  switch (node->op) {
    case Op::kAnd:
      if (right->is_constant(UINT8_MAX) || right->is_constant(UINT16_MAX))
        return low_bytes(left, unsigned_bytes(right), false, bytes);
      [[fallthrough]];
    // The low bits of these results depend only on the low bits of their operands.
    case Op::kOr:
    case Op::kXor:
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kNeg: return lanewise(node, supported_bytes(*node, node->op, bytes));
    case Op::kNarrow:
      return low_bytes(left, size_in_bytes(node->narrow_kind),
                       node->narrow_kind != ValueKind::kChar, bytes);
    case Op::kZeroExtend: return zero_extend(of(left, std::min(bytes, 4U)), bytes);
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
    case Op::kRotateLeft: return compute_shift(node, bytes);
    case Op::kMin:
    case Op::kMax: return compute_extremum(node, bytes);
    case Op::kDiv:
    case Op::kRem: return compute_division(node, bytes);
    case Op::kBitCount:
      return lanewise(node, supported_bytes(*left, node->op,
                                            std::min(unsigned_bytes(left), bytes_of(left->type))));
    case Op::kLeadingZeros:
    case Op::kTrailingZeros:
    case Op::kReverseBits:
    case Op::kReverseBytes:
    case Op::kMulHigh:
    case Op::kUnsignedMulHigh: return lanewise(node, bytes_of(left->type));
    default: return fail(type_for(node->type, bytes));
  }
}

Node* LaneValues::lanewise(Node* node, uint32_t bytes) {
  Node* vector = ir_.graph.clone(*node);
  vector->type = type_for(node->type, bytes);
  vector->facts = {};
  for (Use& input : vector->inputs) input = of(input, bytes);
  return ir_.emit(vector);
}

Node* LaneValues::low_bytes(Node* value, uint32_t kept, bool is_signed, uint32_t bytes) {
  if (bytes <= kept) return of(value, bytes);
  if (body_.source_bytes(value) <= kept)
    return is_signed ? resize(of(value, kept), bytes) : zero_extend(of(value, kept), bytes);
  Node* vector = of(value, bytes);
  if (!is_signed)
    return ir_.binary(Op::kAnd, vector, vectors_.splat(vector->type, (int64_t{1} << 8 * kept) - 1));
  const uint32_t dropped_bits = 8 * (bytes - kept);
  return shift(Op::kShr, shift(Op::kShl, vector, dropped_bits), dropped_bits);
}

Node* LaneValues::compute_shift(Node* node, uint32_t bytes) {
  Node* value = node->input(0);
  Node* count = node->input(1);
  const uint32_t own_bytes = bytes_of(node->type);
  const uint32_t bits = count->is_constant() ? count->bits & (8 * own_bytes - 1) : 0;
  const bool can_be_narrow = count->is_constant() && !node->is(Op::kRotateLeft);
  for (uint32_t width = bytes; can_be_narrow && width < own_bytes; width *= 2) {
    // Whether the bits that come in from outside the lane are the right ones, or do not matter.
    Op op = node->op;
    if (!node->is(Op::kShl) && (bits + 8 * bytes <= 8 * width || unsigned_bytes(value) <= width)) {
      op = Op::kUshr;
    } else if (node->is(Op::kUshr) || (node->is(Op::kShr) && signed_bytes(value) > width)) {
      continue;
    }
    if (bits < 8 * width && supported_bytes(*node, op, width) == width)
      return shift(op, of(value, width), bits);
  }
  Node* vector = of(value);
  return ir_.binary(node->op, vector, body_.loop.contains(count) ? of(count, own_bytes) : count);
}

Node* LaneValues::compute_extremum(Node* node, uint32_t bytes) {
  Node* left = node->input(0);
  Node* right = node->input(1);
  bytes = std::max(bytes, ordered_bytes(left, right));
  const Op unsigned_op = node->is(Op::kMin) ? Op::kUnsignedMin : Op::kUnsignedMax;
  Node* first = of(left, bytes);
  return ir_.binary(keep_their_signs(left, right, bytes) ? node->op : unsigned_op, first,
                    of(right, bytes));
}

// By a constant, with a high product (Granlund and Montgomery, PLDI 1994, figure 5.2).
Node* LaneValues::compute_division(Node* node, uint32_t bytes) {
  Node* left = node->input(0);
  Node* right = node->input(1);
  if (!right->is_constant() || right->bits < 2) return fail(type_for(node->type, bytes));
  const auto divisor = static_cast<uint64_t>(right->bits);
  bytes = supported_bytes(*node, Op::kMulHigh,
                          std::max({bytes, 2U, signed_bytes(left), signed_bytes(right)}));
  const uint32_t bits = 8 * bytes;
  const int log = std::bit_width(divisor - 1);
  Node* dividend = of(left, bytes);
  const auto splat = [&](uint64_t value) {
    return vectors_.splat(dividend->type, static_cast<int64_t>(value));
  };
  Node* sign = left->facts.min < 0 ? shift(Op::kShr, dividend, bits - 1) : splat(0);
  Node* quotient = nullptr;
  if (std::has_single_bit(divisor)) {
    Node* bias = ir_.binary(Op::kAnd, sign, splat(divisor - 1));
    quotient = shift(Op::kShr, ir_.binary(Op::kAdd, dividend, bias), log);
  } else {
    Node* multiplier = splat((__uint128_t{1} << (bits + log - 1)) / divisor + 1);
    Node* high = ir_.binary(Op::kAdd, ir_.binary(Op::kMulHigh, dividend, multiplier), dividend);
    quotient = ir_.binary(Op::kSub, shift(Op::kShr, high, log - 1), sign);
  }
  if (node->is(Op::kDiv)) return quotient;
  return ir_.binary(Op::kSub, dividend, ir_.binary(Op::kMul, quotient, splat(divisor)));
}

// --- Conditions

Node* LaneValues::choose(Node* choice, FunctionRef<Node*(Node*)> vector_of_alternative) {
  Node* result = vector_of_alternative(choice->inputs.back());
  const uint32_t bytes = lane_bytes(result->type);
  if (choice->is(Op::kSelect)) {
    Node* if_true = vector_of_alternative(choice->input(2));
    return vectors_.blend(mask_of(Test::of(*choice), bytes), if_true, result);
  }
  const Block* merge = choice->block;
  for (size_t i = 0; i + 1 < choice->inputs.size(); ++i) {
    Node* alternative = vector_of_alternative(choice->input(i));
    result =
        vectors_.blend(mask_of_edge(merge->predecessors[i], merge, bytes), alternative, result);
  }
  return result;
}

uint32_t LaneValues::compared_bytes(Test test) const {
  const uint32_t own_bytes = bytes_of(test.left->type);
  if (!is_integral(test.left->type)) return own_bytes;
  return std::min(own_bytes,
                  std::max({ordered_bytes(test.left, test.right), body_.source_bytes(test.left),
                            body_.source_bytes(test.right)}));
}

Node* LaneValues::mask_of(Test test, uint32_t bytes) {
  if (test.left->type == Type::kRef) return fail(mask_for(type_for(Type::kInt, bytes)));
  const uint32_t width = compared_bytes(test);
  if (is_integral(test.left->type) && !keep_their_signs(test.left, test.right, width))
    test.condition = without_sign(test.condition);
  Node* left = of(test.left, width);
  return resize(vectors_.compare(test.condition, left, of(test.right, width)), bytes);
}

Node* LaneValues::both(Node* first, Node* second) {
  if (first == nullptr || second == nullptr) return first != nullptr ? first : second;
  return ir_.binary(Op::kAnd, first, second);
}

// A batch that goes on has no iteration that leaves the loop, so an exit's test masks nothing.
Node* LaneValues::mask_of_edge(const Block* from, const Block* to, uint32_t bytes) {
  Node* reached = mask_of(from, bytes);
  const auto stays = [&](const Block* block) { return body_.loop.contains(block); };
  if (std::ranges::count_if(from->successors, stays) == 1)
    return reached != nullptr ? reached : vectors_.splat(mask_for(type_for(Type::kInt, bytes)), -1);
  const Test test = Test::of(*from->terminator());
  return both(reached, mask_of(to == from->successors[0] ? test : !test, bytes));
}

Node* LaneValues::mask_of(const Block* block, uint32_t bytes) {
  if (body_.always_runs(block)) return nullptr;
  Node*& mask = masks_[block->order - body_.loop.header()->order][std::countr_zero(bytes)];
  if (mask != nullptr) return mask;
  for (const Block* predecessor : block->predecessors) {
    Node* edge = mask_of_edge(predecessor, block, bytes);
    mask = mask == nullptr ? edge : ir_.binary(Op::kOr, mask, edge);
  }
  return mask;
}

}  // namespace bromo::optimizer
