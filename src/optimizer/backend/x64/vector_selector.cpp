// Dispatches on the operation, builds single instructions, and selects loads and stores.
#include "optimizer/backend/x64/vector_selector.h"

#include "optimizer/backend/x64/instruction.h"

namespace bromo::optimizer::machine {

using enum x64::VectorOp;
using x64::Masking;
using x64::VectorEncoding;

// --- Nodes

VectorSelector::Lanes VectorSelector::compute(const Node& node) {
  const Node* first = node.input(0);
  switch (node.op) {
    case Op::kLoadVector: return load(node);
    case Op::kGather:
    case Op::kScatter: return access_by_indices(node);
    case Op::kBitCast:
      return vector_bytes(node.type) > vector_bytes(first->type) ? zero_padded(lanes_of(first))
                                                                 : lanes_of(first);
    case Op::kConvert:
    case Op::kZeroExtend: {
      // An instruction that widens reads no more than it needs for 16 bytes of result.
      const bool widens = lane_bytes(node.type) > lane_bytes(first->type) &&
                          vector_bytes(node.type) >= 16 && !has_floating_lanes(node.type) &&
                          !has_floating_lanes(first->type);
      const Lanes from = widens && can_fold(first) && first->inputs.size() == 2
                             ? Lanes{.type = first->type, .access = first}
                             : lanes_of(first);
      return node.is(Op::kConvert) ? convert(node.type, from)
                                   : resize_integers(node.type, from, false);
    }
    case Op::kHalfToFloat: return emit_unary(kVcvtph2ps, node.type, lanes_of(first));
    case Op::kFloatToHalf:
      return emit_store(kVcvtps2phStore, node.type, lanes_of(first),
                        raw(x64::Rounding::kNearestEven));
    case Op::kBroadcast: return broadcast(node.type, lanes_of(first));
    case Op::kExtractLane: return extract(lanes_of(first), node.lane);
    case Op::kReduce: return extract(reduce(node.reduction, lanes_of(first)), 0);
    case Op::kPermute:
      if (const Lanes shuffled = permute_by_constant(node)) return shuffled;
      if (node.inputs.size() == 2) return permute(lanes_of(first), lanes_of(node.input(1)));
      return permute(lanes_of(first), lanes_of(node.input(1)), lanes_of(node.input(2)));
    case Op::kCompareLanes:
      return compare(node.condition, lanes_of(first), lanes_of(node.input(1)));
    case Op::kBlend: return blend(node);
    case Op::kCompressLanes:
    case Op::kExpandLanes: return compress_or_expand(node);
    case Op::kMaskToBits: return mask_to_bits(first);
    case Op::kBitsToMask: return bits_to_mask(node.type, lanes_of(first));
    default: return compute_lanewise(node);
  }
}

VectorSelector::Lanes VectorSelector::compute_lanewise(const Node& node) {
  if (is_shift_or_rotation(node.op)) return shift(node);
  if (node.is(Op::kFma)) return fused_multiply_add(node);
  const Node* left = node.input(0);
  if (node.is(Op::kRound)) {
    return emit_unary(lane_bytes(node.type) == 8 ? kRoundpd : kRoundps, node.type, lanes_of(left),
                      raw(rounding_of(node.rounding)));
  }
  if (node.inputs.size() == 1) return unary(node.op, lanes_of(left));
  const Node* right = node.input(1);
  const std::optional<VectorOp> instruction = lanewise_instruction(node.op, node.type);
  if (!instruction) return binary(node.op, lanes_of(left), lanes_of(right));
  if (node.has(kCommutative) && can_fold_lanes(left) && !can_fold_lanes(right))
    std::swap(left, right);
  return emit({*instruction, node.type, lanes_of(left), lanes_or_memory(right)});
}

VectorSelector::Lanes VectorSelector::fused_multiply_add(const Node& node) {
  const bool is_swapped = can_fold_lanes(node.input(0));
  return emit({.op = lane_bytes(node.type) == 8 ? kVfmadd231pd : kVfmadd231ps,
               .type = node.type,
               .left = lanes_of(node.input(is_swapped ? 1 : 0)),
               .right = lanes_or_memory(node.input(is_swapped ? 0 : 1)),
               .accumulator = lanes_of(node.input(2))});
}

// --- Operands

// SSE would need the memory aligned.
bool VectorSelector::can_fold_lanes(const Node* node) const {
  return level_ != VectorLevel::kSse && can_fold(node) && node->inputs.size() == 2 &&
         vector_bytes(node->type) >= 16;
}

VectorSelector::Lanes VectorSelector::lanes_or_memory(const Node* node) {
  return can_fold_lanes(node) ? Lanes{.type = node->type, .access = node} : lanes_of(node);
}

// --- Instructions

VectorSelector::Lanes VectorSelector::emit(const Step& step) {
  auto& made = begin<VectorInstruction>(Opcode::kVector);
  made.form = step.form;
  made.op = step.op;
  made.immediate = step.immediate;
  made.masking = step.masking;
  for (const Type type : {step.type, step.left.type, step.right.type, step.extra.type}) {
    if (has_lanes(type)) made.length = std::max(made.length, x64::length_for(vector_bytes(type)));
  }
  // What is copied into the result must not overwrite the other inputs.
  const bool is_sse = level_ == VectorLevel::kSse;
  const bool copies = step.accumulator || (is_sse && step.left);
  const Lanes& copied = step.accumulator ? step.accumulator : step.left;
  const auto when = [&](const Lanes& input) {
    return copies && input.value != copied.value ? When::kLate : When::kEarly;
  };
  made.reusable_operands = copies || step.op == kMovaps ? 1 : 0;
  if (step.accumulator)
    made.inputs[VectorInstruction::kAccumulator] =
        use(step.accumulator.value, Policy::kRegisterOrHome);
  if (step.left)
    made.inputs[VectorInstruction::kLeft] =
        use(step.left.value, Policy::kRegister, when(step.left));
  if (step.right.access != nullptr) {
    made.inputs[VectorInstruction::kRight] = fold(step.right.access);
  } else if (step.right) {
    const bool takes_memory = !is_sse && has_lanes(step.right.type) && step.op != kMovaps &&
                              !VectorEncoding::of(step.op).has(VectorEncoding::kOnlyRegister);
    made.inputs[VectorInstruction::kRight] =
        use(step.right.value, takes_memory ? Policy::kRegisterOrHome : Policy::kRegister,
            when(step.right));
  }
  if (step.extra) made.inputs[VectorInstruction::kExtra] = use(step.extra.value);
  const bool has_result = step.type != Type::kVoid;
  finish(has_result ? lowering_.temporary(lowered(step.type)) : lir::Value::kNone);
  return {step.type, made.result};
}

VectorSelector::Lanes VectorSelector::emit(x64::VectorShift shift, Lanes value, uint32_t count) {
  if (count == 0) return value;
  const Lanes shifted = emit({.type = value.type,
                              .left = value,
                              .immediate = static_cast<uint8_t>(count),
                              .form = Form::kShift});
  static_cast<VectorInstruction*>(current_)->shift = shift;
  return shifted;
}

// --- Memory

VectorSelector::Lanes VectorSelector::load(const Node& node) {
  const Type type = node.type;
  const Lanes memory{.type = type, .access = &node};
  if (node.inputs.size() == 2) {
    switch (vector_bytes(type)) {
      case 1: return emit(kPinsrb, splat(type, 0), memory);
      case 2: return emit(kPinsrw, splat(type, 0), memory);
      case 4: return emit_unary(kMovdFromInteger, type, memory);
      case 8: return emit_unary(kMovq, type, memory);
      default: return emit_unary(kMovups, type, memory);
    }
  }
  const Node* mask = node.input(2);
  if (level_ != VectorLevel::kAvx512) {
    const Lanes lanes = vector_bytes(type) < 16 ? zero_padded(lanes_of(mask)) : lanes_of(mask);
    return emit({lane_bytes(type) == 8 ? kVpmaskmovq : kVpmaskmovd, type, lanes, memory});
  }
  set_mask_register(mask, type);
  return emit({.op = *instruction_for(type, {kVmovdqu8, kVmovdqu16, kVmovdqu32, kVmovdqu64}),
               .type = type,
               .right = memory,
               .masking = Masking::kZero});
}

void VectorSelector::store(const Node& node) {
  const Type type = node.input(2)->type;
  Step step{.right = {.type = type, .access = &node},
            .extra = lanes_of(node.input(2)),
            .form = Form::kStore};
  if (node.inputs.size() == 3) {
    step.op = vector_bytes(type) >= 16
                  ? kMovupsStore
                  : std::array{kPextrbStore, kPextrwStore, kMovdStore,
                               kMovqStore}[std::countr_zero(vector_bytes(type))];
  } else if (level_ == VectorLevel::kAvx512) {
    set_mask_register(node.input(3), type);
    step.op =
        *instruction_for(type, {kVmovdqu8Store, kVmovdqu16Store, kVmovdqu32Store, kVmovdqu64Store});
    step.masking = Masking::kKeep;
  } else {
    const Lanes mask = lanes_of(node.input(3));
    step.op = lane_bytes(type) == 8 ? kVpmaskmovqStore : kVpmaskmovdStore;
    step.left = vector_bytes(type) < 16 ? zero_padded(mask) : mask;
  }
  emit(step);
}

VectorSelector::Lanes VectorSelector::access_by_indices(const Node& node) {
  const bool gathers = node.is(Op::kGather);
  const Type type = gathers ? node.type : node.input(2)->type;
  const size_t indices = gathers ? 2 : 3;
  const Node* mask = node.inputs.size() > indices + 1 ? node.input(indices + 1) : nullptr;
  Lanes mask_lanes;
  if (level_ == VectorLevel::kAvx512) {
    set_mask_register(mask, type);
  } else {
    mask_lanes = mask == nullptr ? splat(type, -1) : lanes_of(mask);
    if (vector_bytes(type) < 16) mask_lanes = zero_padded(mask_lanes);
  }
  auto& made = begin<VectorInstruction>(Opcode::kVector, size_of(lane_kind(type)));
  made.form = gathers ? Form::kGather : Form::kScatter;
  made.length = x64::length_for(vector_bytes(type));
  made.inputs[VectorInstruction::kLeft] = use(node.input(indices), Policy::kAnywhere);
  if (mask_lanes) {
    made.inputs[VectorInstruction::kRight] = use(mask_lanes.value, Policy::kAnywhere);
    made.float_temps = 1;
  }
  if (!gathers) made.inputs[VectorInstruction::kExtra] = use(node.input(2));
  fold(&node);
  made.state_is_early = !gathers;  // A gather writes its result before it can fault.
  finish(gathers ? lowering_.temporary(lowered(type)) : lir::Value::kNone);
  return {node.type, made.result};
}

}  // namespace bromo::optimizer::machine
