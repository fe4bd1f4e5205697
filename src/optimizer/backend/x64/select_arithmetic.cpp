// Selects integer and floating-point arithmetic and conversions.
#include "optimizer/backend/x64/selector.h"

namespace bromo::optimizer::machine {

// What can be an immediate or a memory operand comes second.
std::pair<const Node*, const Node*> Selector::ordered_inputs() const {
  const Node* left = node_->input(0);
  const Node* right = node_->input(1);
  if (!node_->has(kCommutative) || (!is_floating(node_->type) && is_immediate(right))) {
    return {left, right};
  }
  if (left->has(kFloating) || (can_fold_whole(left) && !can_fold_whole(right))) {
    return {right, left};
  }
  return {left, right};
}

void Selector::select_add() {
  const auto [left, right] = ordered_inputs();
  if (!try_lea(left, right) && !try_lea(right, left)) select_alu(AluOp::kAdd);
}

// left + (x << n), and (x + y) + constant.
bool Selector::try_lea(const Node* left, const Node* right) {
  const auto operand = [&](const Node* node) { return static_cast<int8_t>(use(node).number); };
  const bool adds_constant = left->is_constant() && is_immediate(left);
  if (can_cover(right, Op::kShl) && right->input(1)->is_constant() &&
      static_cast<uint64_t>(right->input(1)->bits) <= raw(Scale::k8)) {
    AddressMode& address = begin(Opcode::kLea, size_of(node_->type)).address;
    if (adds_constant) {
      address.displacement = static_cast<int32_t>(left->bits);
    } else {
      address.base = operand(left);
    }
    address.index = operand(right->input(0));
    address.scale = static_cast<Scale>(right->input(1)->bits);
  } else if (adds_constant && can_cover(right, Op::kAdd) && !right->input(1)->has(kFloating) &&
             !right->input(0)->is(Op::kLoad) && !right->input(1)->is(Op::kLoad)) {
    AddressMode& address = begin(Opcode::kLea, size_of(node_->type)).address;
    address.base = operand(right->input(0));
    address.index = operand(right->input(1));
    address.displacement = static_cast<int32_t>(left->bits);
  } else {
    return false;
  }
  finish_with_result();
  return true;
}

void Selector::select_and() {
  const auto [value, mask] = ordered_inputs();
  if (mask->is_constant(0xFF)) return select_extension(Opcode::kZeroExtend, value, Size::k8);
  if (mask->is_constant(0xFFFF)) return select_extension(Opcode::kZeroExtend, value, Size::k16);
  if (node_->type != Type::kLong || !mask->is_constant(0xFFFF'FFFF)) return select_alu(AluOp::kAnd);
  if (value->is(Op::kConvert) && value->input(0)->type == Type::kInt) {
    begin(Opcode::kZeroExtend, Size::k64, raw(Size::k32)).inputs[0] =
        use(value->input(0), Policy::kRegisterOrHome);
  } else {
    begin(Opcode::kTruncate).inputs[0] = use(value, Policy::kRegisterOrHome);
  }
  finish_with_result();
}

void Selector::select_alu(AluOp op) {
  const auto [left, right] = ordered_inputs();
  const bool commutes = node_->has(kCommutative) && !can_fold_whole(right);
  Instruction& instruction = begin(Opcode::kAlu, size_of(node_->type), raw(op));
  instruction.inputs[0] =
      use(left, left->has(kFloating) ? Policy::kAnywhere : Policy::kRegisterOrHome);
  instruction.inputs[1] = use_any_or_immediate(right, commutes ? When::kEarly : When::kLate);
  instruction.reusable_operands = commutes ? static_cast<uint8_t>(operands_.size()) : 1;
  finish_with_result();
}

void Selector::select_multiply() {
  const auto [left, right] = ordered_inputs();
  const Size size = size_of(node_->type);
  if (right->is_constant()) return finish_as_result(multiply(size, value_of(left), right->bits));
  const bool commutes = !can_fold_whole(right);
  Instruction& instruction = begin(Opcode::kMultiply, size);
  instruction.inputs[0] = use(left, Policy::kRegisterOrHome);
  instruction.inputs[1] = use_any(right, commutes ? When::kEarly : When::kLate);
  instruction.reusable_operands = commutes ? 2 : 1;
  finish_with_result();
}

lir::Value Selector::shift(ShiftOp op, Size size, lir::Value value, int count) {
  Instruction& instruction = begin(Opcode::kShift, size, raw(op));
  instruction.inputs = {use(value, Policy::kRegisterOrHome), Input::immediate(count)};
  instruction.reusable_operands = 1;
  return finish_temporary(size);
}

lir::Value Selector::multiply(Size size, lir::Value value, int64_t factor) {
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
    const lir::Value shifted = shift(ShiftOp::kShl, size, value, std::countr_zero(bits + 1));
    Instruction& instruction = begin(Opcode::kAlu, size, raw(AluOp::kSub));
    instruction.inputs = {use(shifted), use(value, Policy::kRegisterOrHome, When::kLate)};
    instruction.reusable_operands = 1;
    return finish_temporary(size);
  }
  Instruction& instruction = begin(Opcode::kMultiply, size);
  instruction.inputs[0] = use(value, Policy::kRegisterOrHome);
  if (fits_int32(factor)) {
    instruction.inputs[1] = Input::immediate(factor);
  } else {
    instruction.inputs[1] = use(lowering_.constant(Type::kLong, factor));
    instruction.reusable_operands = 2;
  }
  return finish_temporary(size);
}

void Selector::finish_as_result(lir::Value value) {
  BROMO_ASSERT(current_->result == value);
  current_->result = result();
}

void Selector::select_multiply_high() {
  const auto [left, right] = ordered_inputs();
  Instruction& instruction =
      begin(Opcode::kMultiplyHigh, Size::k64, node_->is(Op::kMulHigh) ? 1 : 0);
  instruction.inputs[0] = use(right, Policy::kAnywhere, When::kEarly, number_of(x64::rax));
  instruction.inputs[1] = use(left, Policy::kRegisterOrHome, When::kLate);
  instruction.clobbers = registers(x64::rax, x64::rdx);
  instruction.fixed_result = number_of(x64::rdx);
  finish_with_result();
}

void Selector::select_division() {
  const bool is_signed = node_->is(Op::kDiv) || node_->is(Op::kRem);
  const bool wants_quotient = node_->is(Op::kDiv) || node_->is(Op::kUnsignedDiv);
  const Node* dividend = node_->input(0);
  const Node* divisor = node_->input(1);
  const bool may_overflow =
      divisor->facts.min < 0 && divisor->facts.max >= -1 && dividend->facts.min < 0;
  const Division division = !is_signed     ? Division::kUnsigned
                            : may_overflow ? Division::kSigned
                                           : Division::kSignedWithoutOverflow;
  Instruction& instruction = begin(Opcode::kDivide, size_of(node_->type), raw(division));
  instruction.inputs[0] = use(dividend, Policy::kAnywhere, When::kEarly, number_of(x64::rax));
  instruction.inputs[1] = use(divisor, Policy::kRegister, When::kLate);
  instruction.clobbers = registers(x64::rax, x64::rdx);
  instruction.fixed_result = number_of(wants_quotient ? x64::rax : x64::rdx);
  finish_with_result();
}

void Selector::select_shift(ShiftOp op) {
  const Size size = size_of(node_->type);
  const int64_t width_mask = size == Size::k64 ? 63 : 31;
  const Node* count = node_->input(1);
  if (count->is_constant()) {
    const auto places = static_cast<int>(count->bits & width_mask);
    return finish_as_result(shift(op, size, value_of(node_->input(0)), places));
  }
  if (count->is(Op::kAnd) && count->input(1)->is_constant() &&
      (count->input(1)->bits & width_mask) == width_mask) {
    count = count->input(0);
  }
  Instruction& instruction = begin(Opcode::kShift, size, raw(op));
  if (cpu_.bmi2 && op != ShiftOp::kRol) {
    instruction.inputs[0] = use_any(node_->input(0));
    instruction.inputs[1] = use(count);
  } else {
    instruction.inputs[0] = use(node_->input(0), Policy::kRegisterOrHome);
    instruction.inputs[1] = use(count, Policy::kRegisterOrHome, When::kEarly, number_of(x64::rcx));
    instruction.clobbers = registers(x64::rcx);
  }
  finish_with_result();
}

void Selector::select_extremum(Flags keeps_left) {
  Instruction& instruction = begin(Opcode::kSelect, size_of(node_->type));
  const Input left = use(node_->input(0));
  const Input right = use(node_->input(1), Policy::kRegisterOrHome);
  instruction.inputs = {left, right, left, right};
  instruction.test_size = instruction.size;
  instruction.flags = keeps_left;
  instruction.reusable_operands = 2;
  finish_with_result();
}

void Selector::select_unary(Opcode opcode, Size size, uint8_t variant) {
  Instruction& instruction = begin(opcode, size, variant);
  instruction.inputs[0] = use(node_->input(0));
  const bool keeps_bank = is_floating(node_->type) == is_floating(node_->input(0)->type);
  instruction.reusable_operands = keeps_bank ? 1 : 0;
  finish_with_result();
}

// Memory is little-endian, so a narrower read of the same address gives the low bits.
void Selector::select_extension(Opcode opcode, const Node* value, Size from) {
  Instruction& instruction = begin(opcode, size_of(node_->type), raw(from));
  if (can_fold(value) && codegen::size_of(value->access.kind) >= from) {
    instruction.inputs[0] = fold(value);
  } else {
    instruction.inputs[0] = use(value, Policy::kRegisterOrHome);
    instruction.reusable_operands = from == Size::k32 ? 1 : 0;
  }
  finish_with_result();
}

void Selector::select_float_op(x64::FloatOp op) {
  const auto [left, right] = ordered_inputs();
  const bool commutes = node_->has(kCommutative);
  Instruction& instruction = begin(Opcode::kFloatOp, size_of(node_->type), raw(op));
  instruction.inputs[0] = use(left);
  const bool is_folded = can_fold_whole(right);
  instruction.inputs[1] =
      use_any(right, cpu_.avx || commutes || is_folded ? When::kEarly : When::kLate);
  if (!cpu_.avx) instruction.reusable_operands = commutes && !is_folded ? 2 : 1;
  finish_with_result();
}

void Selector::select_float_extremum(x64::FloatOp op) {
  Instruction& instruction = begin(Opcode::kFloatExtremum, size_of(node_->type), raw(op));
  instruction.inputs = {use(node_->input(0)), use(node_->input(1))};
  instruction.reusable_operands = 2;
  finish_with_result();
}

void Selector::select_sign_bit(x64::VectorOp op, bool is_inverted) {
  const int64_t sign = node_->type == Type::kDouble ? INT64_MIN : INT32_MIN;
  Instruction& instruction = begin(Opcode::kFloatBits, size_of(node_->type), raw(op));
  instruction.inputs[0] = use(node_->input(0));
  instruction.inputs[1] = use(lowering_.constant(node_->type, is_inverted ? ~sign : sign));
  instruction.reusable_operands = 1;
  finish_with_result();
}

void Selector::select_fma() {
  Instruction& instruction = begin(Opcode::kFma, size_of(node_->type));
  instruction.inputs[0] = use(node_->input(2), Policy::kRegisterOrHome);
  instruction.inputs[1] = use(node_->input(0), Policy::kRegister, When::kLate);
  instruction.inputs[2] = use_any(node_->input(1), When::kLate);
  instruction.reusable_operands = 1;
  finish_with_result();
}

void Selector::select_round() {
  const auto mode = static_cast<Rounding>(node_->number);
  const x64::Rounding rounding = mode == Rounding::kDown ? x64::Rounding::kDown
                                 : mode == Rounding::kUp ? x64::Rounding::kUp
                                                         : x64::Rounding::kNearestEven;
  select_unary(Opcode::kRound, size_of(node_->type), raw(rounding));
}

void Selector::select_convert() {
  const Node* value = node_->input(0);
  const Size size = size_of(node_->type);
  if (is_floating(value->type)) {
    if (is_floating(node_->type)) return select_unary(Opcode::kFloatToFloat, size);
    return select_unary(Opcode::kFloatToInt, size, raw(size_of(value->type)));
  }
  if (is_floating(node_->type)) {
    return select_unary(Opcode::kIntToFloat, size, raw(size_of(value->type)));
  }
  if (node_->type == Type::kInt) return select_extension(Opcode::kTruncate, value, Size::k32);
  const bool is_natural = value->facts.min >= 0;
  select_extension(is_natural ? Opcode::kZeroExtend : Opcode::kSignExtend, value, Size::k32);
}

void Selector::select_narrow() {
  const auto kind = static_cast<ValueKind>(node_->number);
  const Node* value = node_->input(0);
  select_extension(kind == ValueKind::kChar ? Opcode::kZeroExtend : Opcode::kSignExtend, value,
                   codegen::size_of(kind));
}

}  // namespace bromo::optimizer::machine
