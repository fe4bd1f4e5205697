// Emits integer and floating-point arithmetic.
#include "optimizer/backend/x64/emitter.h"

namespace bromo::optimizer::machine {

void Emitter::emit_arithmetic(const Instruction& instruction) {
  const Size size = instruction.size;
  const Register to = result(instruction);
  switch (instruction.opcode) {
    case Opcode::kAlu: return emit_alu(instruction);
    case Opcode::kLea: return assembler_.lea(size, to, address(instruction));
    case Opcode::kMultiply: return emit_multiply(instruction);
    case Opcode::kMultiplyHigh:
      move_input(x64::rax, instruction, 0);
      if (instruction.variant != 0) return assembler_.imul_wide(size, operand(instruction, 1));
      return assembler_.mul_wide(size, operand(instruction, 1));
    case Opcode::kDivide: return emit_divide(instruction);
    case Opcode::kShift: return emit_shift(instruction);
    case Opcode::kNegate: move_input(to, instruction, 0); return assembler_.neg(size, to);
    case Opcode::kZeroExtend: {
      const Operand from = operand(instruction, 0);
      if (instruction.variant_as<Size>() == Size::k32 && from.is(to)) return;
      return assembler_.movzx(to, instruction.variant_as<Size>(), from);
    }
    case Opcode::kSignExtend:
      return assembler_.movsx(size, to, instruction.variant_as<Size>(), operand(instruction, 0));
    case Opcode::kTruncate: return assembler_.mov(Size::k32, to, operand(instruction, 0));
    case Opcode::kBitCount: return assembler_.popcnt(size, to, operand(instruction, 0));
    case Opcode::kLeadingZeros:
    case Opcode::kTrailingZeros: return emit_zero_count(instruction);
    case Opcode::kReverseBytes: move_input(to, instruction, 0); return assembler_.bswap(size, to);
    case Opcode::kSelect: return emit_select(instruction);
    case Opcode::kSetIf: return emit_set_if(instruction);
    case Opcode::kThread: return assembler_.mov(Size::k64, to, kThreadRegister);
    default: BROMO_UNREACHABLE();
  }
}

// Puts one input in the result's register, and returns the other. The right one is there already
// only if the operation commutes, since it is late otherwise.
int Emitter::move_either_input(const Instruction& instruction) {
  if (instruction.inputs[1].kind == Input::Kind::kOperand &&
      operand_of(instruction, 1).location == instruction.result_location) {
    return 0;
  }
  move_input(instruction.result_location, instruction, 0);
  return 1;
}

void Emitter::emit_alu(const Instruction& instruction) {
  if (try_add_with_lea(instruction)) return;
  const auto op = instruction.variant_as<AluOp>();
  const int other = move_either_input(instruction);
  if (instruction.inputs[other].is_immediate()) {
    assembler_.alu(op, instruction.size, result(instruction),
                   instruction.inputs[other].as_immediate());
  } else {
    assembler_.alu(op, instruction.size, result(instruction), operand(instruction, other));
  }
}

bool Emitter::try_add_with_lea(const Instruction& instruction) {
  const auto is_other_register = [&](int input) {
    if (instruction.inputs[input].kind != Input::Kind::kOperand) return false;
    const lir::Register location = operand_of(instruction, input).location;
    return location != lir::kHome && location != instruction.result_location;
  };
  if (instruction.variant_as<AluOp>() != AluOp::kAdd || !is_other_register(0)) return false;
  const Input& right = instruction.inputs[1];
  if (!right.is_immediate() && !is_other_register(1)) return false;
  const Register left = reg(instruction, 0);
  assembler_.lea(instruction.size, result(instruction),
                 right.is_immediate() ? Memory{left, right.number}.relocated(right.relocation)
                                      : Memory{left, reg(instruction, 1), Scale::k1});
  return true;
}

void Emitter::emit_multiply(const Instruction& instruction) {
  const Register to = result(instruction);
  if (instruction.inputs[1].is_immediate()) {
    assembler_.imul(instruction.size, to, operand(instruction, 0), instruction.inputs[1].number);
  } else {
    const int other = move_either_input(instruction);
    assembler_.imul(instruction.size, to, operand(instruction, other));
  }
}

void Emitter::emit_divide(const Instruction& instruction) {
  const Register divisor = reg(instruction, 1);
  move_input(x64::rax, instruction, 0);
  switch (instruction.variant_as<Division>()) {
    case Division::kSigned: return masm_.divide_wrapping(instruction.size, divisor);
    case Division::kSignedWithoutOverflow:
      assembler_.sign_extend_rax(instruction.size);
      return assembler_.idiv(instruction.size, divisor);
    case Division::kUnsigned:
      assembler_.xor_(Size::k32, x64::rdx, x64::rdx);
      return assembler_.div(instruction.size, divisor);
  }
}

void Emitter::emit_shift(const Instruction& instruction) {
  const auto op = instruction.variant_as<ShiftOp>();
  const Size size = instruction.size;
  const Register to = result(instruction);
  if (instruction.inputs[1].is_immediate()) {
    const auto count = static_cast<uint8_t>(instruction.inputs[1].number);
    if (op == ShiftOp::kRol && cpu_.bmi2 && count != 0) {
      const uint8_t width = size == Size::k64 ? 64 : 32;
      return assembler_.rorx(size, to, operand(instruction, 0), width - count);
    }
    if (count == 0) return assembler_.mov(size, to, operand(instruction, 0));
    move_input(to, instruction, 0);
    assembler_.shift(op, size, to, count);
  } else if (instruction.clobbers == 0) {
    assembler_.shiftx(op, size, to, operand(instruction, 0), reg(instruction, 1));
  } else {
    move_input(kScratch, instruction, 0);
    move_input(x64::rcx, instruction, 1);
    assembler_.shift_by_cl(op, size, kScratch);
    assembler_.mov(size, to, kScratch);
  }
}

// The older instructions find a bit's index, and only set the zero flag if there is none.
void Emitter::emit_zero_count(const Instruction& instruction) {
  const Size size = instruction.size;
  const Register to = result(instruction);
  const Register from = reg(instruction, 0);
  const bool is_leading = instruction.opcode == Opcode::kLeadingZeros;
  if (is_leading && cpu_.lzcnt) return assembler_.lzcnt(size, to, from);
  if (!is_leading && cpu_.bmi1) return assembler_.tzcnt(size, to, from);
  const int width = size == Size::k64 ? 64 : 32;
  assembler_.mov(Size::k32, kScratch, is_leading ? 2 * width - 1 : width);
  if (is_leading) {
    assembler_.bsr(size, to, from);
  } else {
    assembler_.bsf(size, to, from);
  }
  assembler_.cmov(Flags::kZero, Size::k32, to, kScratch);
  if (is_leading) assembler_.xor_(Size::k32, to, width - 1);
}

void Emitter::emit_select(const Instruction& instruction) {
  const Register to = result(instruction);
  if (!sets_plain_flags(instruction)) {
    Label holds;
    Label done;
    jump_if(instruction, instruction.flags, holds);
    move_input(to, instruction, 3);
    assembler_.jmp(done, Distance::kShort);
    masm_.bind(holds);
    move_input(to, instruction, 2);
    return masm_.bind(done);
  }
  set_flags(instruction);
  const Operand if_true = operand(instruction, 2);
  const Operand if_false = operand(instruction, 3);
  if (if_true.is(to))
    return assembler_.cmov(negate(instruction.flags), instruction.size, to, if_false);
  if (!if_false.is(to)) assembler_.mov(instruction.size, to, if_false);
  assembler_.cmov(instruction.flags, instruction.size, to, if_true);
}

void Emitter::emit_set_if(const Instruction& instruction) {
  const Register to = result(instruction);
  if (sets_plain_flags(instruction)) {
    set_flags(instruction);
    assembler_.setcc(instruction.flags, to);
    return assembler_.movzx(to, Size::k8, to);
  }
  Label holds;
  Label done;
  jump_if(instruction, instruction.flags, holds);
  assembler_.xor_(Size::k32, to, to);
  assembler_.jmp(done, Distance::kShort);
  masm_.bind(holds);
  assembler_.mov(Size::k32, to, 1);
  masm_.bind(done);
}

// An instruction that writes part of a register waits for the rest. So the unary ones work in
// place, and a conversion from an integer clears its register first.
void Emitter::emit_float_arithmetic(const Instruction& instruction) {
  const Size size = instruction.size;
  const Precision precision = precision_of(size);
  const XmmRegister to = float_result(instruction);
  const auto in_place = [&] {
    move_input(instruction.result_location, instruction, 0);
    return to;
  };
  switch (instruction.opcode) {
    case Opcode::kFloatOp: return emit_float_op(instruction);
    case Opcode::kFloatExtremum: {
      const XmmRegister other = float_reg(instruction, move_either_input(instruction));
      SlowPath& slow = slow_paths_.emplace_back(SlowPath{&instruction});
      assembler_.ucomis(precision, to, other);
      assembler_.jcc(Flags::kEqual, slow.entry);
      assembler_.float_op(instruction.variant_as<x64::FloatOp>(), precision, to, other);
      return masm_.bind(slow.resume);
    }
    case Opcode::kFloatBits: {
      const int other = move_either_input(instruction);
      return assembler_.sse(instruction.variant_as<x64::VectorOp>(), to,
                            float_reg(instruction, other));
    }
    case Opcode::kSquareRoot:
      return assembler_.float_op(x64::FloatOp::kSqrt, precision, to, in_place());
    case Opcode::kFma:
      in_place();
      return assembler_.fma(precision, to, float_reg(instruction, 1),
                            float_operand(instruction, 2));
    case Opcode::kRound:
      return assembler_.round(precision, to, in_place(), instruction.variant_as<x64::Rounding>());
    case Opcode::kIntToFloat:
      assembler_.sse(x64::VectorOp::kXorps, to, to);
      return assembler_.cvt_int_to_float(precision, to, instruction.variant_as<Size>(),
                                         reg(instruction, 0));
    case Opcode::kFloatToInt:
      return masm_.float_to_integer(size, result(instruction),
                                    precision_of(instruction.variant_as<Size>()),
                                    float_reg(instruction, 0));
    case Opcode::kFloatToFloat: return assembler_.cvt_float_to_float(precision, to, in_place());
    case Opcode::kBitsToFloat: return assembler_.mov_bits(size, to, reg(instruction, 0));
    case Opcode::kFloatToBits:
      return assembler_.mov_bits(size, result(instruction), float_reg(instruction, 0));
    default: BROMO_UNREACHABLE();
  }
}

// The operands are equal, but perhaps for the sign of a zero, or one is a NaN.
void Emitter::emit_tied_extremum(const Instruction& instruction, Label& resume) {
  const XmmRegister to = float_result(instruction);
  const XmmRegister other = float_reg(instruction, float_reg(instruction, 1) == to ? 0 : 1);
  Label unordered;
  assembler_.jcc(Flags::kParity, unordered, Distance::kShort);
  const bool is_min = instruction.variant_as<x64::FloatOp>() == x64::FloatOp::kMin;
  assembler_.sse(is_min ? x64::VectorOp::kOrps : x64::VectorOp::kAndps, to, other);
  assembler_.jmp(resume);
  masm_.bind(unordered);
  assembler_.float_op(x64::FloatOp::kAdd, precision_of(instruction.size), to, other);
  assembler_.jmp(resume);
}

void Emitter::emit_float_op(const Instruction& instruction) {
  const auto op = instruction.variant_as<x64::FloatOp>();
  const Precision precision = precision_of(instruction.size);
  const XmmRegister to = float_result(instruction);
  if (cpu_.avx) {
    assembler_.float_op(op, precision, to, float_reg(instruction, 0),
                        float_operand(instruction, 1));
  } else {
    const int other = move_either_input(instruction);
    assembler_.float_op(op, precision, to, float_operand(instruction, other));
  }
}

}  // namespace bromo::optimizer::machine
