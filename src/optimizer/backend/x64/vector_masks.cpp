// Selects comparisons of lanes, and what their masks are used for.
#include "optimizer/backend/x64/vector_selector.h"

namespace bromo::optimizer::machine {

using enum x64::VectorOp;
using x64::Masking;

namespace {

// As the comparisons of floats and those of AVX-512 encode it.
enum class LanePredicate : uint8_t {
  kEqual,
  kLess,
  kLessEqual,
  kNotEqual = 4,
  kNotLess,
  kNotLessEqual
};

LanePredicate predicate_of(Condition condition) {
  switch (condition) {
    case Condition::kEqual: return LanePredicate::kEqual;
    case Condition::kNotEqual: return LanePredicate::kNotEqual;
    case Condition::kLess:
    case Condition::kBelow: return LanePredicate::kLess;
    case Condition::kLessEqual:
    case Condition::kBelowEqual: return LanePredicate::kLessEqual;
    case Condition::kGreaterEqual:
    case Condition::kAboveEqual: return LanePredicate::kNotLess;
    default: return LanePredicate::kNotLessEqual;
  }
}

}  // namespace

// --- Comparisons

VectorSelector::Lanes VectorSelector::compare(Condition condition, Lanes left, Lanes right) {
  if (vector_bytes(left.type) == 64) {
    compare_into_mask_register(condition, left, right);
    return read_mask_register(mask_for(left.type));
  }
  return (has_floating_lanes(left.type) ? compare_floats(condition, left, right, false)
                                        : compare_integers(condition, left, right))
      .as(mask_for(left.type));
}

// Before AVX-512 there are only "equal" and the signed "greater".
VectorSelector::Lanes VectorSelector::compare_integers(Condition condition, Lanes left,
                                                       Lanes right) {
  const Type type = left.type;
  if (is_unsigned(condition)) {
    left = binary(Op::kXor, left, sign_bits(type));
    right = binary(Op::kXor, right, sign_bits(type));
  }
  const VectorOp equal = *instruction_for(type, {kPcmpeqb, kPcmpeqw, kPcmpeqd, kPcmpeqq});
  const VectorOp greater = *instruction_for(type, {kPcmpgtb, kPcmpgtw, kPcmpgtd, kPcmpgtq});
  switch (predicate_of(condition)) {
    case LanePredicate::kEqual: return emit(equal, left, right);
    case LanePredicate::kNotEqual: return binary(Op::kXor, emit(equal, left, right), -1);
    case LanePredicate::kLess: return emit(greater, right.as(type), left);
    case LanePredicate::kNotLess: return binary(Op::kXor, emit(greater, right.as(type), left), -1);
    case LanePredicate::kLessEqual: return binary(Op::kXor, emit(greater, left, right), -1);
    case LanePredicate::kNotLessEqual: return emit(greater, left, right);
  }
  BROMO_UNREACHABLE();
}

// The predicates with "not" in their names are true with a NaN, as the unsigned conditions are.
VectorSelector::Lanes VectorSelector::compare_floats(Condition condition, Lanes left, Lanes right,
                                                     bool sets_mask_register) {
  const bool is_negative = predicate_of(condition) >= LanePredicate::kNotEqual;
  if (!is_equality(condition) && is_negative != is_unsigned(condition)) {
    std::swap(left, right);
    condition = swapped(condition);
  }
  const bool is_double = lane_bytes(left.type) == 8;
  const uint8_t predicate = raw(predicate_of(condition));
  if (!sets_mask_register) return emit(is_double ? kCmppd : kCmpps, left, right, predicate);
  return emit({is_double ? kVcmppdForMask : kVcmppsForMask, Type::kVoid, left, right, predicate});
}

// --- The mask register

void VectorSelector::compare_into_mask_register(Condition condition, Lanes left, Lanes right) {
  if (has_floating_lanes(left.type)) {
    compare_floats(condition, left, right, true);
    return;
  }
  const VectorOp instruction = *instruction_for(
      left.type, is_unsigned(condition) ? ByLaneSize{kVpcmpub, kVpcmpuw, kVpcmpud, kVpcmpuq}
                                        : ByLaneSize{kVpcmpb, kVpcmpw, kVpcmpd, kVpcmpq});
  emit({instruction, Type::kVoid, left, right, raw(predicate_of(condition))});
}

// Comparing again for each use costs no more than fetching the mask from a vector.
bool VectorSelector::goes_straight_to_mask_register(const Node* mask) const {
  return level_ == VectorLevel::kAvx512 && mask->is(Op::kCompareLanes) &&
         mask->block == node_->block && vector_bytes(mask->type) >= 16;
}

void VectorSelector::set_mask_register(const Node* mask, Type type) {
  if (mask == nullptr) {
    const auto all = static_cast<int64_t>(UINT64_MAX >> (64 - lane_count(type)));
    emit_unary(kKmovqFromInteger, Type::kVoid, {Type::kLong, lowering_.constant(Type::kLong, all)});
  } else if (goes_straight_to_mask_register(mask)) {
    compare_into_mask_register(mask->condition, lanes_of(mask->input(0)), lanes_of(mask->input(1)));
  } else {
    emit_unary(*instruction_for(type, {kVpmovb2m, kVpmovw2m, kVpmovd2m, kVpmovq2m}), Type::kVoid,
               vector_bytes(type) < 16 ? zero_padded(lanes_of(mask)) : lanes_of(mask));
  }
}

VectorSelector::Lanes VectorSelector::read_mask_register(Type mask) {
  return emit({*instruction_for(mask, {kVpmovm2b, kVpmovm2w, kVpmovm2d, kVpmovm2q}), mask});
}

// --- Uses of masks

VectorSelector::Lanes VectorSelector::blend(const Node& node) {
  const Node* mask = node.input(0);
  if (!goes_straight_to_mask_register(mask))
    return blend(lanes_of(mask), lanes_of(node.input(1)), lanes_of(node.input(2)));
  set_mask_register(mask, node.type);
  return emit({.op = *instruction_for(node.type, {kVpblendmb, kVpblendmw, kVpblendmd, kVpblendmq}),
               .type = node.type,
               .left = lanes_of(node.input(2)),
               .right = lanes_or_memory(node.input(1)),
               .masking = Masking::kKeep});
}

VectorSelector::Lanes VectorSelector::blend(Lanes mask, Lanes if_set, Lanes if_clear) {
  constexpr uint8_t kSecondIfFirstElseThird = 0xCA;
  const Type type = if_set.type;
  switch (level_) {
    case VectorLevel::kAvx512:
      return emit({kVpternlogd, type, if_set, if_clear, kSecondIfFirstElseThird, mask});
    case VectorLevel::kAvx2:
      return emit(
          {.op = kVpblendvb, .type = type, .left = if_clear, .right = if_set, .extra = mask});
    case VectorLevel::kSse:
      return emit(kPxor, emit(kPand, emit(kPxor, if_set, if_clear), mask), if_clear);
  }
  BROMO_UNREACHABLE();
}

VectorSelector::Lanes VectorSelector::mask_to_bits(const Node* mask) {
  if (vector_bytes(mask->type) == 64 ||
      (lane_bytes(mask->type) == 2 && goes_straight_to_mask_register(mask))) {
    set_mask_register(mask, mask->type);
    return emit({kKmovqFromMask, Type::kLong});
  }
  Lanes lanes = lanes_of(mask);
  if (lane_bytes(lanes.type) == 2)
    lanes = truncate(vector_of(ValueKind::kByte, lane_count(lanes.type)), lanes);
  const VectorOp signs = *instruction_for(lanes.type, {{kPmovmskb, {}, kMovmskps, kMovmskpd}});
  return emit_unary(signs, Type::kLong, vector_bytes(lanes.type) < 16 ? zero_padded(lanes) : lanes);
}

VectorSelector::Lanes VectorSelector::bits_to_mask(Type type, Lanes bits) {
  if (level_ == VectorLevel::kAvx512) {
    emit_unary(kKmovqFromInteger, Type::kVoid, bits);
    return read_mask_register(type);
  }
  // Each byte gets the eight bits among which is that of its lane.
  const Type bytes = with_lanes_of(ValueKind::kByte, type);
  const auto lane_of = [&](uint32_t byte) { return byte / lane_bytes(type); };
  const Lanes spread =
      emit(kPshufb, broadcast(with_lanes_of(ValueKind::kLong, type), bits).as(bytes),
           byte_pattern(type, [&](uint32_t byte) -> int64_t { return lane_of(byte) / 8; }));
  const Lanes own = constant(bytes, [&](uint32_t byte) { return int64_t{1} << lane_of(byte) % 8; });
  return compare(Condition::kEqual, binary(Op::kAnd, spread, own), own);
}

VectorSelector::Lanes VectorSelector::compress_or_expand(const Node& node) {
  const Type type = node.type;
  set_mask_register(node.input(1), type);
  // Some processors wait for the result's old value, so it starts out as the operand.
  Step step{.type = type, .accumulator = lanes_of(node.input(0)), .masking = Masking::kZero};
  if (node.is(Op::kExpandLanes)) {
    step.op = *instruction_for(type, {kVpexpandb, kVpexpandw, kVpexpandd, kVpexpandq});
    step.right = step.accumulator;
  } else {
    step.op = *instruction_for(
        type, {kVpcompressbStore, kVpcompresswStore, kVpcompressdStore, kVpcompressqStore});
    step.extra = step.accumulator;
    step.form = Form::kStore;
  }
  return emit(step);
}

}  // namespace bromo::optimizer::machine
