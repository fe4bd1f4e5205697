// Selects the arithmetic of lanes.
#include "optimizer/backend/arm64/vector_selector.h"

namespace bromo::optimizer::machine {

using enum arm64::VectorOp;

namespace {

struct Lanewise {
  Op op;
  std::optional<arm64::VectorOp> for_integers;
  std::optional<arm64::VectorOp> for_floats{};
};

constexpr Lanewise kLanewise[] = {
    {Op::kAdd, kAdd, kFadd},
    {Op::kSub, kSub, kFsub},
    {Op::kMul, kMul, kFmul},
    {Op::kDiv, {}, kFdiv},
    {Op::kMin, kSmin, kFmin},
    {Op::kMax, kSmax, kFmax},
    {Op::kNeg, kNeg, kFneg},
    {Op::kAbs, kAbs, kFabs},
    {Op::kSqrt, {}, kFsqrt},
    {Op::kAnd, kAnd, kAnd},
    {Op::kOr, kOrr, kOrr},
    {Op::kXor, kEor, kEor},
    {Op::kUnsignedMin, kUmin},
    {Op::kUnsignedMax, kUmax},
    {Op::kSaturatingAdd, kSqadd},
    {Op::kSaturatingSub, kSqsub},
    {Op::kUnsignedSaturatingAdd, kUqadd},
    {Op::kUnsignedSaturatingSub, kUqsub},
    {Op::kLeadingZeros, kClz},
};

// The one instruction, if any, that does `op` to each lane.
std::optional<arm64::VectorOp> instruction_for(Op op, Type type) {
  const auto* row = std::ranges::find(kLanewise, op, &Lanewise::op);
  if (row == std::end(kLanewise)) return std::nullopt;
  const auto choice = has_floating_lanes(type) ? row->for_floats : row->for_integers;
  return choice && has_lane_size(*choice, size_of(lane_kind(type))) ? choice : std::nullopt;
}

}  // namespace

VectorSelector::Lanes VectorSelector::compute_lanewise(const Node& node) {
  if (const Lanes fused = try_fusing(node)) return fused;
  const Type type = node.type;
  const Lanes left = lanes_of(node.input(0));
  if (node.is(Op::kRound)) {
    return emit(node.rounding == Rounding::kDown ? kFrintm
                : node.rounding == Rounding::kUp ? kFrintp
                                                 : kFrintn,
                left);
  }
  if (node.inputs.size() == 1) return unary(node.op, left);
  const Node* right = node.input(1);
  if (is_shift_or_rotation(node.op)) {
    if (right->is_constant() || right->is_splat()) {
      const int64_t count = right->is_constant() ? right->bits : right->lanes[0];
      return shift(node.op, left, static_cast<uint32_t>(count) % lane_bits(type));
    }
    return shift(node.op, left,
                 has_lanes(right->type) ? lanes_of(right) : broadcast(type, lanes_of(right)));
  }
  switch (node.op) {
    case Op::kFma:
      return emit({kFmla, lane_size(type), type, left, lanes_of(right), lanes_of(node.input(2))});
    case Op::kSumOfDifferences:
      return add_up_bytes(type, right->is_splat(0) ? left : emit(kUabd, left, lanes_of(right)));
    case Op::kMultiplyAddPairs:
      return emit(kAddp, emit(kSmull, left, lanes_of(right)).as(type),
                  emit(kSmull2, left, lanes_of(right)));
    default:
      if (node.is(Op::kXor) && right->is_splat(-1)) return emit(kMvn, left);
      return binary(node.op, left, lanes_of(right));
  }
}

// A product that is added or subtracted, and an inverted operand of kAnd.
VectorSelector::Lanes VectorSelector::try_fusing(const Node& node) {
  if (!node.is(Op::kAdd) && !node.is(Op::kSub) && !node.is(Op::kAnd)) return {};
  const Size lane = lane_size(node.type);
  for (size_t side = node.is(Op::kSub) ? 1 : 0; side < 2; ++side) {
    const Node* inner = node.input(side);
    const Node* other = node.input(1 - side);
    if (node.is(Op::kAnd)) {
      if (inner->is(Op::kXor) && inner->input(1)->is_splat(-1))
        return emit(kBic, lanes_of(other), lanes_of(inner->input(0)));
    } else if (can_cover(inner, Op::kMul) && instruction_for(Op::kMul, node.type) == kMul) {
      return emit({node.is(Op::kAdd) ? kMla : kMls, lane, node.type, lanes_of(inner->input(0)),
                   lanes_of(inner->input(1)), lanes_of(other)});
    }
  }
  return {};
}

VectorSelector::Lanes VectorSelector::unary(Op op, Lanes value) {
  const Type type = value.type;
  if (const auto instruction = instruction_for(op, type)) return emit(*instruction, value);
  switch (op) {
    case Op::kBitCount: return add_up_bytes(type, emit(kCnt, value));
    case Op::kTrailingZeros: return unary(Op::kLeadingZeros, unary(Op::kReverseBits, value));
    case Op::kReverseBits: return emit(kRbit, unary(Op::kReverseBytes, value));
    case Op::kReverseBytes:
      if (lane_bytes(type) == 1) return value;
      return emit(
          {std::array{kRev16, kRev32, kRev64}[raw(lane_size(type)) - 1], Size::k8, type, value});
    case Op::kLeadingZeros: {
      // Of longs. The lower int counts only if the upper one is 0.
      const Lanes halves = emit({kClz, Size::k32, type, value});
      const Lanes upper = emit_by(kUshr, halves, 32);
      return blend(emit(kCmeq, upper, splat(type, 32)), emit({kUaddlp, Size::k32, type, halves}),
                   upper);
    }
    default: fatal("the backend cannot compile '{}' of {}", name(op), name(type));
  }
}

VectorSelector::Lanes VectorSelector::binary(Op op, Lanes left, Lanes right) {
  if (const auto instruction = instruction_for(op, left.type))
    return emit(*instruction, left, right);
  const auto left_if = [&](Condition holds) {
    return blend(compare(holds, left, right), left, right);
  };
  switch (op) {
    case Op::kMul: return multiply_longs(left, right);
    case Op::kMulHigh: return emit(kUzp2, emit(kSmull, left, right), emit(kSmull2, left, right));
    case Op::kUnsignedMulHigh:
      return emit(kUzp2, emit(kUmull, left, right), emit(kUmull2, left, right));
    case Op::kMin: return left_if(Condition::kLess);
    case Op::kMax: return left_if(Condition::kGreater);
    case Op::kUnsignedMin: return left_if(Condition::kBelow);
    case Op::kUnsignedMax: return left_if(Condition::kAbove);
    default: fatal("the backend cannot compile '{}' of {}", name(op), name(left.type));
  }
}

// Each upper int times the other operand's lower one, and then the whole product of the lower ints.
VectorSelector::Lanes VectorSelector::multiply_longs(Lanes left, Lanes right) {
  const Type type = left.type;
  const auto of_ints = [&](VectorOp op, Lanes first, Lanes second = Lanes{}) {
    return emit({op, Size::k32, type, first, second});
  };
  const Lanes crossed = of_ints(kUaddlp, of_ints(kMul, left, of_ints(kRev64, right)));
  return emit({kUmlal, Size::k32, type, of_ints(kXtn, left), of_ints(kXtn, right),
               emit_by(kShl, crossed, 32)});
}

VectorSelector::Lanes VectorSelector::add_up_bytes(Type type, Lanes bytes) {
  for (uint8_t size = 0; size < raw(lane_size(type)); ++size)
    bytes = emit({kUaddlp, Size{size}, type, bytes});
  return bytes;
}

// --- Shifts

// The count is less than the width of a lane.
VectorSelector::Lanes VectorSelector::shift(Op op, Lanes value, uint32_t count) {
  if (count == 0) return value;
  if (op != Op::kRotateLeft)
    return emit_by(op == Op::kShl ? kShl : op == Op::kShr ? kSshr : kUshr, value, count);
  const Type type = value.type;
  return emit({kSli,
               lane_size(type),
               type,
               value,
               {},
               emit_by(kUshr, value, lane_bits(type) - count),
               count});
}

// The instructions shift to the right by a negative count.
VectorSelector::Lanes VectorSelector::shift(Op op, Lanes value, Lanes counts) {
  const Type type = value.type;
  counts = emit(kAnd, counts, splat(type, lane_bits(type) - 1));
  if (op == Op::kShr || op == Op::kUshr)
    return emit(op == Op::kShr ? kSshl : kUshl, value, emit(kNeg, counts));
  const Lanes shifted = emit(kUshl, value, counts);
  if (op == Op::kShl) return shifted;
  return emit(kOrr, shifted, emit(kUshl, value, emit(kSub, counts, splat(type, lane_bits(type)))));
}

}  // namespace bromo::optimizer::machine
