// Selects the arithmetic of lanes, above all what this processor has no one instruction for.
#include "optimizer/backend/x64/vector_selector.h"

namespace bromo::optimizer::machine {

using enum x64::VectorOp;
using x64::VectorShift;

namespace {

// For lanes of shorts, ints and longs.
struct UniformShifts {
  std::array<std::optional<VectorShift>, 3> by_constant;
  ByLaneSize by_register;
};

constexpr UniformShifts uniform_shifts(Op op) {
  switch (op) {
    case Op::kShl:
      return {{VectorShift::kPsllw, VectorShift::kPslld, VectorShift::kPsllq},
              {{{}, kPsllw, kPslld, kPsllq}}};
    case Op::kShr:
      return {{VectorShift::kPsraw, VectorShift::kPsrad}, {{{}, kPsraw, kPsrad, kVpsraq}}};
    default:
      return {{VectorShift::kPsrlw, VectorShift::kPsrld, VectorShift::kPsrlq},
              {{{}, kPsrlw, kPsrld, kPsrlq}}};
  }
}

}  // namespace

VectorSelector::Lanes VectorSelector::unary(Op op, Lanes value) {
  const Type type = value.type;
  if (const auto instruction = lanewise_instruction(op, type))
    return emit_unary(*instruction, type, value);
  switch (op) {
    case Op::kNeg:
      return has_floating_lanes(type) ? binary(Op::kXor, value, sign_bits(type))
                                      : binary(Op::kSub, splat(type, 0), value);
    case Op::kAbs: {
      if (has_floating_lanes(type))
        return binary(Op::kAnd, value, INT64_MAX >> (64 - lane_bits(type)));
      const Lanes negative = compare(Condition::kGreater, splat(type, 0), value);
      return binary(Op::kSub, binary(Op::kXor, value, negative), negative);
    }
    case Op::kBitCount: return count_bits(value);
    case Op::kLeadingZeros:
      for (uint32_t count = 1; count < lane_bits(type); count *= 2)
        value = binary(Op::kOr, value, shift(Op::kUshr, value, count));
      return unary(Op::kBitCount, binary(Op::kXor, value, -1));
    case Op::kTrailingZeros:
      return unary(Op::kBitCount, emit(kPandn, value, binary(Op::kAdd, value, -1)));
    case Op::kReverseBits: return reverse_bits(value);
    case Op::kReverseBytes:
      return emit(kPshufb, value, byte_pattern(type, [&](uint32_t byte) -> int64_t {
                    return (byte ^ (lane_bytes(type) - 1)) % 16;
                  }));
    default: fatal("the backend cannot compile '{}' of {}", name(op), name(type));
  }
}

VectorSelector::Lanes VectorSelector::binary(Op op, Lanes left, Lanes right) {
  if (const auto instruction = lanewise_instruction(op, left.type))
    return emit(*instruction, left, right);
  const auto left_if = [&](Condition condition) {
    return blend(compare(condition, left, right), left, right);
  };
  const bool floating = has_floating_lanes(left.type);
  switch (op) {
    case Op::kMul: return multiply(left, right);
    case Op::kMulHigh: return multiply_high(kPmuldq, left, right);
    case Op::kUnsignedMulHigh: return multiply_high(kPmuludq, left, right);
    case Op::kMin: return floating ? float_extremum(op, left, right) : left_if(Condition::kLess);
    case Op::kMax: return floating ? float_extremum(op, left, right) : left_if(Condition::kGreater);
    case Op::kUnsignedMin: return left_if(Condition::kBelow);
    case Op::kUnsignedMax: return left_if(Condition::kAbove);
    case Op::kSaturatingAdd: return saturate(Op::kAdd, left, right);
    case Op::kSaturatingSub: return saturate(Op::kSub, left, right);
    case Op::kUnsignedSaturatingAdd:
      return binary(Op::kAdd, binary(Op::kUnsignedMin, binary(Op::kXor, right, -1), left), right);
    case Op::kUnsignedSaturatingSub:
      return binary(Op::kSub, binary(Op::kUnsignedMax, left, right), right);
    default: fatal("the backend cannot compile '{}' of {}", name(op), name(left.type));
  }
}

// Bytes are multiplied as halves of shorts, and longs by their halves.
VectorSelector::Lanes VectorSelector::multiply(Lanes left, Lanes right) {
  if (lane_bytes(left.type) == 1) {
    const Type shorts = with_lanes_of(ValueKind::kShort, left.type);
    const Lanes even = emit(kPand, emit(kPmullw, left, right), splat(shorts, 0x00FF));
    const Lanes odd = emit(kPmullw, emit(VectorShift::kPsrlw, left, 8),
                           emit(kPand, right, splat(shorts, 0xFF00)));
    return emit(kPor, even, odd);
  }
  const Lanes first = emit(kPmuludq, shift(Op::kUshr, left, 32), right);
  const Lanes second = emit(kPmuludq, shift(Op::kUshr, right, 32), left);
  const Lanes upper = shift(Op::kShl, binary(Op::kAdd, first, second), 32);
  return binary(Op::kAdd, emit(kPmuludq, left, right), upper);
}

// `widening` multiplies the even ints.
VectorSelector::Lanes VectorSelector::multiply_high(VectorOp widening, Lanes left, Lanes right) {
  const auto odd_ints = [&](Lanes lanes) { return emit(VectorShift::kPsrlq, lanes, 32); };
  const Lanes even = odd_ints(emit(widening, left, right));
  const Lanes odd = emit(widening, odd_ints(left), odd_ints(right));
  const Lanes upper_halves = splat(with_lanes_of(ValueKind::kLong, left.type), INT64_MIN >> 31);
  return emit(kPor, even, emit(kPand, odd, upper_halves));
}

// For a NaN, or zeros of either sign, the instruction gives its second operand. The bits of both
// orders together are then a NaN or -0, and subtracting those that differ turns that into +0.
VectorSelector::Lanes VectorSelector::float_extremum(Op op, Lanes left, Lanes right) {
  const bool is_double = lane_bytes(left.type) == 8;
  const VectorOp instruction =
      op == Op::kMin ? (is_double ? kMinpd : kMinps) : (is_double ? kMaxpd : kMaxps);
  const Lanes one = emit(instruction, left, right);
  const Lanes other = emit(instruction, right, left);
  const Lanes both = binary(Op::kOr, one, other);
  return op == Op::kMin ? both : binary(Op::kSub, both, binary(Op::kXor, one, other));
}

// An overflow moves the result from `left` in the direction that `right` does not point.
VectorSelector::Lanes VectorSelector::saturate(Op op, Lanes left, Lanes right) {
  const Type type = left.type;
  const Lanes wrapped = binary(op, left, right);
  const Lanes is_lower = compare(Condition::kLess, wrapped, left);
  const Lanes should_be_lower =
      compare(op == Op::kAdd ? Condition::kLess : Condition::kGreater, right, splat(type, 0));
  const Lanes limit = binary(Op::kXor, should_be_lower, INT64_MAX >> (64 - lane_bits(type)));
  return blend(binary(Op::kXor, is_lower, should_be_lower), limit.as(type), wrapped);
}

// Looks up each half of a byte, and adds the bytes of a lane.
VectorSelector::Lanes VectorSelector::count_bits(Lanes value) {
  const Type type = value.type;
  const Type bytes = with_lanes_of(ValueKind::kByte, type);
  const Lanes table =
      byte_pattern(type, [](uint32_t byte) -> int64_t { return std::popcount(byte % 16); });
  const auto look_up = [&](Lanes halves) {
    return emit(kPshufb, table, binary(Op::kAnd, halves.as(bytes), 0x0F));
  };
  Lanes sums = binary(Op::kAdd, look_up(value), look_up(emit(VectorShift::kPsrlw, value, 4)));
  if (lane_bytes(type) == 8) return emit(kPsadbw, sums, splat(bytes, 0)).as(type);
  if (lane_bytes(type) >= 2) sums = emit(kPmaddubsw, sums, splat(bytes, 1));
  if (lane_bytes(type) == 4)
    sums = emit(kPmaddwd, sums, splat(with_lanes_of(ValueKind::kShort, type), 1));
  return sums.as(type);
}

// Looks up each half of a byte, and reverses the bytes of a lane.
VectorSelector::Lanes VectorSelector::reverse_bits(Lanes value) {
  const Type bytes = with_lanes_of(ValueKind::kByte, value.type);
  const auto look_up = [&](Lanes halves, uint32_t dropped_bits) {
    const Lanes table = byte_pattern(value.type, [&](uint32_t byte) -> int64_t {
      return __builtin_bitreverse8(byte % 16) >> dropped_bits;
    });
    return emit(kPshufb, table, binary(Op::kAnd, halves.as(bytes), 0x0F));
  };
  const Lanes upper = look_up(value, 0);
  const Lanes lower = look_up(emit(VectorShift::kPsrlw, value, 4), 4);
  return unary(Op::kReverseBytes, binary(Op::kOr, upper, lower).as(value.type));
}

// --- Shifts

VectorSelector::Lanes VectorSelector::shift(const Node& node) {
  const Lanes value = lanes_of(node.input(0));
  const Node* count = node.input(1);
  const uint32_t modulus = lane_bits(node.type);
  const bool rotates = node.is(Op::kRotateLeft);
  if (const auto rotation = rotates ? lanewise_instruction(node.op, node.type) : std::nullopt) {
    return emit(*rotation, value,
                count->is_constant()     ? splat(node.type, count->bits)
                : has_lanes(count->type) ? lanes_of(count)
                                         : broadcast(node.type, lanes_of(count)));
  }
  const bool is_for_each_lane = has_lanes(count->type);
  Lanes counts;
  if (!count->is_constant()) {
    counts = is_for_each_lane
                 ? lanes_of(count)
                 : emit_unary(kMovdFromInteger, vector_of(ValueKind::kLong, 2), lanes_of(count));
  }
  const auto reduced = [&](bool is_negated) {
    if (!counts)
      return ShiftCount{static_cast<uint32_t>(is_negated ? -count->bits : count->bits) % modulus};
    const Lanes each = binary(Op::kAnd, is_negated ? unary(Op::kNeg, counts) : counts, modulus - 1);
    return ShiftCount{.lanes = each, .is_for_each_lane = is_for_each_lane};
  };
  if (!rotates) return shift(node.op, value, reduced(false));
  return binary(Op::kOr, shift(Op::kShl, value, reduced(false)),
                shift(Op::kUshr, value, reduced(true)));
}

// The count is less than the width of a lane.
VectorSelector::Lanes VectorSelector::shift(Op op, Lanes value, const ShiftCount& count) {
  const Type type = value.type;
  if (count.is_for_each_lane) {
    if (const auto instruction = lanewise_instruction(op, type))
      return emit(*instruction, value, count.lanes);
    if (!lanewise_instruction(Op::kUshr, type)) return shift_bit_by_bit(op, value, count.lanes);
  } else if (lane_bytes(type) == 1) {
    return shift_bytes(op, value, count);
  } else {
    const UniformShifts shifts = uniform_shifts(op);
    const auto by_constant = shifts.by_constant[std::countr_zero(lane_bytes(type)) - 1];
    if (!count.lanes && by_constant) return emit(*by_constant, value, count.constant);
    if (const auto by_register = instruction_for(type, shifts.by_register)) {
      return emit(
          *by_register, value,
          count.lanes ? count.lanes : splat(vector_of(ValueKind::kLong, 2), count.constant));
    }
  }
  // Longs have no shift with a sign, so the sign is extended from where it lands.
  const Lanes sign = count.lanes
                         ? shift(Op::kUshr, sign_bits(type), count)
                         : splat(type, static_cast<int64_t>(uint64_t{1} << (63 - count.constant)));
  return binary(Op::kSub, binary(Op::kXor, shift(Op::kUshr, value, count), sign), sign);
}

// Bytes are shifted as halves of shorts.
VectorSelector::Lanes VectorSelector::shift_bytes(Op op, Lanes value, const ShiftCount& count) {
  const Lanes shorts = value.as(with_lanes_of(ValueKind::kShort, value.type));
  if (!count.lanes && op != Op::kShr) {
    return binary(Op::kAnd, shift(op, shorts, count).as(value.type),
                  op == Op::kShl ? 0xFF << count.constant : 0xFF >> count.constant);
  }
  const Lanes even = shift(Op::kUshr, shift(op, shift(Op::kShl, shorts, 8), count), 8);
  const Lanes odd = op == Op::kShl ? shift(op, binary(Op::kAnd, shorts, 0xFF00), count)
                                   : binary(Op::kAnd, shift(op, shorts, count), 0xFF00);
  return binary(Op::kOr, even, odd).as(value.type);
}

VectorSelector::Lanes VectorSelector::shift_bit_by_bit(Op op, Lanes value, Lanes counts) {
  for (uint32_t bit = 1; bit < lane_bits(value.type); bit *= 2) {
    const Lanes stays =
        compare(Condition::kEqual, binary(Op::kAnd, counts, bit), splat(counts.type, 0));
    value = blend(stays, value, shift(op, value, bit));
  }
  return value;
}

}  // namespace bromo::optimizer::machine
