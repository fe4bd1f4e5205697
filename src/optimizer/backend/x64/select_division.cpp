// Selects integer division. A constant divisor becomes a multiplication by its reciprocal, rounded
// up and scaled so that the error never reaches the quotient (Granlund and Montgomery, PLDI 1994).
#include "optimizer/backend/x64/selector.h"

namespace bromo::optimizer::machine {
namespace {

using lir::Value;

constexpr int width_of(Size size) { return size == Size::k64 ? 64 : 32; }

// The low 64 bits of 2^power / divisor + 1.
int64_t reciprocal(int power, uint64_t divisor) {
  return static_cast<int64_t>((__uint128_t{1} << power) / divisor + 1);
}

}  // namespace

void Selector::select_division() {
  const Size size = size_of(node_->type);
  const bool is_signed = node_->is(Op::kDiv) || node_->is(Op::kRem);
  const bool wants_quotient = node_->is(Op::kDiv) || node_->is(Op::kUnsignedDiv);
  const Node* divisor = node_->input(1);
  const Value dividend = value_of(node_->input(0));
  const bool is_natural = node_->input(0)->facts.min >= 0;

  const int64_t constant = divisor->is_constant() ? divisor->bits : 0;
  if (constant == 0 || (!is_signed && (size == Size::k64 || constant < 2))) {
    const bool may_overflow = divisor->facts.min < 0 && divisor->facts.max >= -1 && !is_natural;
    const Division division = !is_signed     ? Division::kUnsigned
                              : may_overflow ? Division::kSigned
                                             : Division::kSignedWithoutOverflow;
    Instruction& instruction = begin(Opcode::kDivide, size, raw(division));
    instruction.inputs[0] = use(dividend, Policy::kAnywhere, When::kEarly, number_of(x64::rax));
    instruction.inputs[1] = use(divisor, Policy::kRegister, When::kLate);
    instruction.clobbers = registers(x64::rax, x64::rdx);
    instruction.fixed_result = number_of(wants_quotient ? x64::rax : x64::rdx);
    return finish_with_result();
  }

  const auto bits = static_cast<uint64_t>(constant);
  const uint64_t magnitude = constant < 0 ? 0 - bits : bits;
  if (!wants_quotient && is_natural && std::has_single_bit(magnitude)) {
    const Value mask = lowering_.constant(node_->type, static_cast<int64_t>(magnitude - 1));
    return finish_as_result(alu(AluOp::kAnd, size, dividend, mask));
  }
  const Value quotient = is_signed ? signed_quotient(dividend, magnitude, is_natural)
                                   : unsigned_quotient(dividend, magnitude);
  if (!wants_quotient) {
    const Value multiple = multiply(size, quotient, static_cast<int64_t>(magnitude));
    return finish_as_result(alu(AluOp::kSub, size, dividend, multiple));
  }
  if (constant > 0) return finish_as_result(quotient);
  Instruction& negation = begin(Opcode::kNegate, size);
  negation.inputs[0] = use(quotient);
  negation.reusable_operands = 1;
  finish_with_result();
}

Value Selector::signed_quotient(Value dividend, uint64_t divisor, bool is_natural) {
  if (std::has_single_bit(divisor)) {
    return power_of_two_quotient(dividend, std::countr_zero(divisor), is_natural);
  }
  const Size size = size_of(node_->type);
  const int digits = static_cast<int>(std::bit_width(divisor));
  const int64_t factor = reciprocal(width_of(size) - 1 + digits, divisor);
  Value floor = Value::kNone;
  if (size == Size::k32) {
    const Opcode extension = is_natural ? Opcode::kZeroExtend : Opcode::kSignExtend;
    Instruction& instruction = begin(extension, Size::k64, raw(Size::k32));
    instruction.inputs[0] = use(dividend);
    instruction.reusable_operands = 1;
    const Value wide = finish_temporary(Size::k64);
    floor = shift(ShiftOp::kSar, Size::k64, multiply(Size::k64, wide, factor), 31 + digits);
  } else {
    // The factor has a 65th bit, for which the dividend is added.
    const Value high = multiply_high(true, lowering_.constant(Type::kLong, factor), dividend);
    floor = shift(ShiftOp::kSar, size, alu(AluOp::kAdd, size, high, dividend), digits - 1);
  }
  if (is_natural) return floor;
  return alu(AluOp::kSub, size, floor, shift(ShiftOp::kSar, size, dividend, width_of(size) - 1));
}

// Adding divisor - 1 to a negative dividend makes the shift round towards zero.
Value Selector::power_of_two_quotient(Value dividend, int places, bool is_natural) {
  const Size size = size_of(node_->type);
  if (is_natural || places == 0) return shift(ShiftOp::kSar, size, dividend, places);
  const Value sign = places == 1 ? dividend : shift(ShiftOp::kSar, size, dividend, places - 1);
  const Value bias = shift(ShiftOp::kShr, size, sign, width_of(size) - places);
  return shift(ShiftOp::kSar, size, alu(AluOp::kAdd, size, bias, dividend), places);
}

// Of 32 bits, by at least 2.
Value Selector::unsigned_quotient(Value dividend, uint64_t divisor) {
  begin(Opcode::kZeroExtend, Size::k64, raw(Size::k32)).inputs[0] = use(dividend);
  const Value wide = finish_temporary(Size::k64);
  return multiply_high(false, lowering_.constant(Type::kLong, reciprocal(64, divisor)), wide);
}

Value Selector::alu(AluOp op, Size size, Value left, Value right) {
  Instruction& instruction = begin(Opcode::kAlu, size, raw(op));
  const lir::ValueInfo info = lowering_.function()[right];
  instruction.inputs[0] = use(left, Policy::kRegisterOrHome);
  instruction.inputs[1] =
      info.origin == lir::Origin::kBits && x64::fits_int32(info.bits)
          ? Input::immediate(info.bits)
          : use(right, Policy::kRegisterOrHome, op == AluOp::kSub ? When::kLate : When::kEarly);
  instruction.reusable_operands = 1;
  return finish_temporary(size);
}

Value Selector::shift(ShiftOp op, Size size, Value value, int count) {
  Instruction& instruction = begin(Opcode::kShift, size, raw(op));
  instruction.inputs = {use(value, Policy::kRegisterOrHome), Input::immediate(count)};
  instruction.reusable_operands = 1;
  return finish_temporary(size);
}

Value Selector::multiply(Size size, Value value, int64_t factor) {
  if (size == Size::k32) factor = static_cast<int32_t>(factor);
  const auto bits = static_cast<uint64_t>(factor);
  if (std::has_single_bit(bits)) return shift(ShiftOp::kShl, size, value, std::countr_zero(bits));
  if (factor == 3 || factor == 5 || factor == 9) {
    AddressMode& address = begin(Opcode::kLea, size).address;
    address.base = address.index = static_cast<int8_t>(use(value).number);
    address.scale = static_cast<Scale>(std::countr_zero(bits - 1));
    return finish_temporary(size);
  }
  if (factor > 0 && std::has_single_bit(bits + 1)) {
    // A cycle quicker than the multiplier, which counts in the chain of a hash code.
    const Value shifted = shift(ShiftOp::kShl, size, value, std::countr_zero(bits + 1));
    return alu(AluOp::kSub, size, shifted, value);
  }
  Instruction& instruction = begin(Opcode::kMultiply, size);
  instruction.inputs[0] = use(value, Policy::kRegisterOrHome);
  if (x64::fits_int32(factor)) {
    instruction.inputs[1] = Input::immediate(factor);
  } else {
    instruction.inputs[1] = use(lowering_.constant(Type::kLong, factor));
    instruction.reusable_operands = 2;
  }
  return finish_temporary(size);
}

Value Selector::multiply_high(bool is_signed, Value left, Value right) {
  Instruction& instruction = begin(Opcode::kMultiplyHigh, Size::k64, is_signed ? 1 : 0);
  instruction.inputs[0] = use(left, Policy::kAnywhere, When::kEarly, number_of(x64::rax));
  instruction.inputs[1] = use(right, Policy::kRegisterOrHome, When::kLate);
  instruction.clobbers = registers(x64::rax, x64::rdx);
  instruction.fixed_result = number_of(x64::rdx);
  return finish_temporary(Size::k64);
}

void Selector::finish_as_result(Value value) {
  BROMO_ASSERT(current_->result == value);
  current_->result = result();
}

}  // namespace bromo::optimizer::machine
