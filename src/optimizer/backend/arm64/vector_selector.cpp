// Dispatches on the operation, builds single instructions, and selects accesses and masks.
#include "optimizer/backend/arm64/vector_selector.h"

namespace bromo::optimizer::machine {

using enum arm64::VectorOp;

VectorSelector::Lanes VectorSelector::compute(const Node& node) {
  const auto input = [&](size_t index) { return lanes_of(node.input(index)); };
  const Type type = node.type;
  switch (node.op) {
    case Op::kLoadVector:
      begin_access(Form::kLoad, node, type);
      finish(lowering_.temporary(lowered(type)));
      return {type, current_->result};
    case Op::kBitCast: {
      // A constant has zeros after its lanes.
      const Lanes from = input(0);
      if (vector_bytes(type) <= vector_bytes(from.type)) return from;
      return emit(kAnd, from, splat(from.type, -1));
    }
    case Op::kConvert: return convert(type, input(0));
    case Op::kZeroExtend: return resize_integers(type, input(0), false);
    case Op::kHalfToFloat:
    case Op::kFloatToHalf: return resize_floats(type, input(0));
    case Op::kBroadcast: return broadcast(type, input(0));
    case Op::kExtractLane: return extract(input(0), node.lane);
    case Op::kReduce: return extract(reduce(node.reduction, input(0)), 0);
    case Op::kPermute: return permute(node);
    case Op::kCompareLanes: return compare(node.condition, input(0), input(1));
    case Op::kBlend: return blend(input(0), input(1), input(2));
    case Op::kMaskToBits: return mask_to_bits(input(0));
    case Op::kBitsToMask: return bits_to_mask(type, input(0));
    default: return compute_lanewise(node);
  }
}

VectorSelector::Lanes VectorSelector::emit(const Step& step) {
  auto& made = begin<VectorInstruction>(Opcode::kVector, step.lane);
  made.form = step.form;
  made.op = step.op;
  made.immediate = static_cast<uint8_t>(step.immediate);
  // The result gets the accumulator before the other inputs are read.
  const bool accumulates = step.accumulator && step.form == Form::kCompute;
  const auto add = [&](int input, const Lanes& lanes) {
    const bool is_late = accumulates && lanes.value != step.accumulator.value;
    if (lanes) made.inputs[input] = use(lanes.value, Policy::kRegister, When{is_late});
  };
  add(VectorInstruction::kAccumulator, step.accumulator);
  add(VectorInstruction::kLeft, step.left);
  add(VectorInstruction::kRight, step.right);
  made.reusable_operands = step.form == Form::kBlend ? 3 : accumulates || step.form == Form::kCopy;
  finish(lowering_.temporary(lowered(step.type)));
  return {step.type, made.result};
}

// --- Memory

void VectorSelector::begin_access(Form form, const Node& node, Type type) {
  auto& made = begin<VectorInstruction>(Opcode::kVector);
  made.form = form;
  made.access_size = static_cast<arm64::FloatSize>(std::countr_zero(vector_bytes(type)));
  fold(&node);
}

void VectorSelector::store(const Node& node) {
  begin_access(Form::kStore, node, node.input(2)->type);
  current_->inputs[VectorInstruction::kLeft] = use(lanes_of(node.input(2)).value);
  finish();
}

// --- Masks

// The instructions ask for "equal", "greater" or "at least", and are false with a NaN.
VectorSelector::Lanes VectorSelector::compare(Condition condition, Lanes left, Lanes right) {
  const bool floating = has_floating_lanes(left.type);
  if (condition == Condition::kNotEqual || (floating && is_unsigned(condition)))
    return emit(kMvn, compare(negated(condition, lane_type(left.type)), left, right));
  const auto by = [&](VectorOp for_integers, VectorOp for_floats) {
    return emit(floating ? for_floats : for_integers, left, right).as(mask_for(left.type));
  };
  switch (condition) {
    case Condition::kEqual: return by(kCmeq, kFcmeq);
    case Condition::kGreater: return by(kCmgt, kFcmgt);
    case Condition::kGreaterEqual: return by(kCmge, kFcmge);
    case Condition::kAbove: return by(kCmhi, kCmhi);
    case Condition::kAboveEqual: return by(kCmhs, kCmhs);
    default: return compare(swapped(condition), right.as(left.type), left);
  }
}

VectorSelector::Lanes VectorSelector::blend(Lanes mask, Lanes if_set, Lanes if_clear) {
  return emit({.type = if_set.type,
               .left = if_set,
               .right = if_clear,
               .accumulator = mask,
               .form = Form::kBlend});
}

// Each lane has the bit that stands for it in its byte of a kMaskToBits.
VectorSelector::Lanes VectorSelector::lane_bits_of(Type mask) {
  return constant(integer_vector_for(mask), [](uint32_t lane) { return int64_t{1} << lane % 8; });
}

// The bits of eight lanes add up to a byte. Sixteen lanes are first paired into shorts.
VectorSelector::Lanes VectorSelector::mask_to_bits(Lanes mask) {
  Lanes bits = emit(kAnd, mask, lane_bits_of(mask.type));
  Size size = Size::k8;
  if (lane_count(mask.type) == 16) {
    bits = emit(kZip1, bits, emit({kExt, Size::k8, bits.type, bits, bits, {}, 8}));
    size = Size::k16;
  }
  return emit({kUmov, size, Type::kLong, emit({kAddv, size, bits.type, bits})});
}

VectorSelector::Lanes VectorSelector::bits_to_mask(Type type, Lanes bits) {
  const Lanes spread =
      lane_count(type) < 16
          ? broadcast(type, bits)
          : emit(kTbl, broadcast(half_of(with_kind(ValueKind::kShort, type)), bits).as(type),
                 byte_pattern(type, [](uint32_t byte) -> int64_t { return byte / 8; }));
  return emit(kCmtst, spread, lane_bits_of(type));
}

}  // namespace bromo::optimizer::machine
