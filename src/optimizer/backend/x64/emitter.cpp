// The arithmetic and the comparisons of x86-64.
#include "optimizer/backend/x64/instruction.h"
#include "optimizer/backend/x64/vector_code_emitter.h"
#include "target/x64/cpu_features.h"

namespace bromo::optimizer::machine {
namespace {

using x64::AluOp;
using x64::FloatOp;
using x64::VectorOp;
using Flags = x64::Condition;

// A comparison of floating point sets the flags as an unsigned one does.
Flags flags_of(const InputTest& test) {
  const bool is_floating = test.kind == InputTest::Kind::kFloats;
  switch (test.condition) {
    case Condition::kEqual: return Flags::kEqual;
    case Condition::kNotEqual: return Flags::kNotEqual;
    case Condition::kLess: return Flags::kLess;
    case Condition::kGreaterEqual: return is_floating ? Flags::kAboveEqual : Flags::kGreaterEqual;
    case Condition::kGreater: return is_floating ? Flags::kAbove : Flags::kGreater;
    case Condition::kLessEqual: return Flags::kLessEqual;
    case Condition::kBelow: return Flags::kBelow;
    case Condition::kAboveEqual: return Flags::kAboveEqual;
    case Condition::kAbove: return Flags::kAbove;
    case Condition::kBelowEqual: return Flags::kBelowEqual;
    default: BROMO_UNREACHABLE();
  }
}

// A NaN sets the zero flag, so only the parity flag tells it from equality.
bool needs_parity(const InputTest& test) {
  return test.kind == InputTest::Kind::kFloats && is_equality(test.condition);
}

FloatOp float_op_of(Op op) {
  switch (op) {
    case Op::kAdd: return FloatOp::kAdd;
    case Op::kSub: return FloatOp::kSub;
    case Op::kMul: return FloatOp::kMul;
    case Op::kDiv: return FloatOp::kDiv;
    case Op::kMin: return FloatOp::kMin;
    case Op::kMax: return FloatOp::kMax;
    default: BROMO_UNREACHABLE();
  }
}

class X64Emitter final : public VectorCodeEmitter {
 public:
  X64Emitter(Lowering& lowering, codegen::JavaMasm& masm, GeneratedCode& code)
      : VectorCodeEmitter{lowering, masm, code} {}

 private:
  // A unary instruction of floating point writes only a part of its register, and waits for the
  // rest. So those work in place.
  void emit_arithmetic(const Instruction& generic) override {
    const auto& instruction = static_cast<const Arithmetic&>(generic);
    const Size size = instruction.size;
    const Size from_size = instruction.source_size;
    const Precision precision = precision_of(size);
    const Register to = result(instruction);
    const FloatRegister float_to = float_result(instruction);
    const auto in_place = [&] {
      move_input(instruction.result_location, instruction, 0);
      return float_to;
    };
    switch (instruction.operation) {
      case Operation::kAlu: return emit_alu(instruction);
      case Operation::kUpdate: return emit_update(instruction);
      case Operation::kMultiply: return emit_multiply(instruction);
      case Operation::kMultiplyHigh:
        move_input(x64::rax, instruction, 0);
        if (instruction.node->is(Op::kMulHigh))
          return assembler_.imul_wide(size, operand(instruction, 1));
        return assembler_.mul_wide(size, operand(instruction, 1));
      case Operation::kDivide:
        move_input(x64::rax, instruction, 0);
        return masm_.divide_wrapping(size, reg(instruction, 1));
      case Operation::kDivideInRange:
        move_input(x64::rax, instruction, 0);
        return masm_.divide(size, reg(instruction, 1));
      case Operation::kDivideUnsigned:
        move_input(x64::rax, instruction, 0);
        assembler_.xor_(Size::k32, x64::rdx, x64::rdx);
        return assembler_.div(size, reg(instruction, 1));
      case Operation::kShift: return emit_shift(instruction);
      case Operation::kShiftByCl:
        move_input(kScratch, instruction, 0);
        move_input(x64::rcx, instruction, 1);
        assembler_.shift_by_cl(instruction.shift_op, size, kScratch);
        return assembler_.mov(size, to, kScratch);
      case Operation::kMoveBits:
        if (instruction.node->is(Op::kCompressBits))
          return assembler_.pext(size, to, reg(instruction, 0), operand(instruction, 1));
        return assembler_.pdep(size, to, reg(instruction, 0), operand(instruction, 1));
      case Operation::kNegate: return masm_.negate(size, to, reg(instruction, 0));
      case Operation::kZeroExtend: {
        const Operand from = operand(instruction, 0);
        if (from_size != Size::k32 || !from.is(to)) assembler_.movzx(to, from_size, from);
        return;
      }
      case Operation::kSignExtend:
        return assembler_.movsx(size, to, from_size, operand(instruction, 0));
      case Operation::kTruncate: return assembler_.mov(Size::k32, to, operand(instruction, 0));
      case Operation::kBitCount: return assembler_.popcnt(from_size, to, reg(instruction, 0));
      case Operation::kLeadingZeros:
      case Operation::kTrailingZeros: return emit_zero_count(instruction);
      case Operation::kReverseBytes: return masm_.reverse_bytes(size, to, reg(instruction, 0));

      case Operation::kFloatBinary: return emit_float_binary(instruction);
      case Operation::kFloatExtremum: return emit_float_extremum(instruction);
      case Operation::kSignBit:
        return assembler_.sse(instruction.node->is(Op::kAbs) ? VectorOp::kAndps : VectorOp::kXorps,
                              float_to, float_reg(instruction, move_either_input(instruction)));
      case Operation::kFma:
        in_place();
        return assembler_.fma(precision, float_to, float_reg(instruction, 1),
                              float_operand(instruction, 2));
      case Operation::kSquareRoot: return masm_.square_root(precision, float_to, in_place());
      case Operation::kRound:
        return assembler_.round(precision, float_to, in_place(),
                                rounding_of(instruction.node->rounding));
      case Operation::kIntToFloat:
        return masm_.integer_to_float(precision, float_to, from_size, reg(instruction, 0));
      case Operation::kFloatToInt:
        return masm_.float_to_integer(size, to, precision_of(from_size), float_reg(instruction, 0));
      case Operation::kFloatToFloat: return masm_.convert_float(precision, float_to, in_place());
      case Operation::kHalfToFloat: return masm_.half_to_float(float_to, reg(instruction, 0));
      case Operation::kFloatToHalf:
        return masm_.float_to_half(to, float_reg(instruction, 0),
                                   lir::as_floating(instruction.temps[0]));
    }
  }

  // Puts one input in the result's register, and returns the other. The right one is there already
  // only if the operation commutes, since it is late otherwise.
  int move_either_input(const Instruction& instruction) {
    if (instruction.inputs[1].is_operand() &&
        instruction.operand_of(1).location == instruction.result_location) {
      return 0;
    }
    move_input(instruction.result_location, instruction, 0);
    return 1;
  }

  // --- Integers

  void emit_alu(const Arithmetic& instruction) {
    if (instruction.alu_op == AluOp::kAdd && try_add_with_lea(instruction)) return;
    const Source other = source(instruction, move_either_input(instruction));
    assembler_.combine(instruction.alu_op, instruction.size, result(instruction), other);
  }

  bool try_add_with_lea(const Instruction& instruction) {
    const auto is_other_register = [&](int input) {
      if (!instruction.inputs[input].is_operand()) return false;
      const lir::Register location = instruction.operand_of(input).location;
      return location != lir::kHome && location != instruction.result_location;
    };
    const Input& right = instruction.inputs[1];
    if (!is_other_register(0) || !(right.is_immediate() || is_other_register(1))) return false;
    const Register left = reg(instruction, 0);
    assembler_.lea(instruction.size, result(instruction),
                   right.is_immediate() ? Memory{left, right.value}.relocated(right.relocation)
                                        : Memory{left, reg(instruction, 1), Scale::k1});
    return true;
  }

  void emit_update(const Arithmetic& instruction) {
    const Memory place = address(instruction);
    const Input& right = instruction.inputs[0];
    // The bits above a narrow size do not count, and without them the immediate may be shorter.
    const bool is_short = right.is_immediate() && instruction.size == Size::k16;
    note_faulting_access(instruction, assembler_.offset());
    assembler_.combine(instruction.alu_op, instruction.size, place,
                       is_short ? static_cast<int16_t>(right.value) : source(instruction, 0));
  }

  void emit_multiply(const Instruction& instruction) {
    const Register to = result(instruction);
    if (instruction.inputs[1].is_immediate()) {
      assembler_.imul(instruction.size, to, operand(instruction, 0), instruction.inputs[1].value);
    } else {
      assembler_.imul(instruction.size, to, operand(instruction, move_either_input(instruction)));
    }
  }

  void emit_shift(const Arithmetic& instruction) {
    const x64::ShiftOp op = instruction.shift_op;
    const Size size = instruction.size;
    const Register to = result(instruction);
    if (!instruction.inputs[1].is_immediate()) {
      return assembler_.shiftx(op, size, to, operand(instruction, 0), reg(instruction, 1));
    }
    const auto count = static_cast<uint8_t>(instruction.inputs[1].value);
    if (count == 0) return assembler_.mov(size, to, operand(instruction, 0));
    if (op == x64::ShiftOp::kRol && cpu_.bmi2) {
      return assembler_.rorx(size, to, operand(instruction, 0),
                             (size == Size::k64 ? 64 : 32) - count);
    }
    move_input(to, instruction, 0);
    assembler_.shift(op, size, to, count);
  }

  // The older instructions find a bit's index, and only set the zero flag if there is none.
  void emit_zero_count(const Arithmetic& instruction) {
    const Size size = instruction.source_size;
    const Register to = result(instruction);
    const Register from = reg(instruction, 0);
    const bool is_leading = instruction.operation == Operation::kLeadingZeros;
    if (is_leading && cpu_.lzcnt) return assembler_.lzcnt(size, to, from);
    if (!is_leading && cpu_.bmi1) return assembler_.tzcnt(size, to, from);
    const int width = size == Size::k64 ? 64 : 32;
    assembler_.mov(Size::k32, kScratch, is_leading ? 2 * width - 1 : width);
    is_leading ? assembler_.bsr(size, to, from) : assembler_.bsf(size, to, from);
    assembler_.cmov(Flags::kZero, Size::k32, to, kScratch);
    if (is_leading) assembler_.xor_(Size::k32, to, width - 1);
  }

  // --- Floating point

  void emit_float_binary(const Instruction& instruction) {
    const FloatOp op = float_op_of(instruction.node->op);
    const Precision precision = precision_of(instruction.size);
    const FloatRegister to = float_result(instruction);
    if (cpu_.avx) {
      assembler_.float_op(op, precision, to, float_reg(instruction, 0),
                          float_operand(instruction, 1));
    } else {
      assembler_.float_op(op, precision, to,
                          float_operand(instruction, move_either_input(instruction)));
    }
  }

  void emit_float_extremum(const Instruction& instruction) {
    const Precision precision = precision_of(instruction.size);
    const FloatRegister to = float_result(instruction);
    const FloatRegister other = float_reg(instruction, move_either_input(instruction));
    SlowPath& slow = add_slow_path(instruction);
    assembler_.ucomis(precision, to, other);
    assembler_.jcc(Flags::kEqual, slow.entry);
    assembler_.float_op(float_op_of(instruction.node->op), precision, to, other);
    assembler_.bind(slow.resume);
  }

  // The operands of an extremum are equal, but perhaps for the sign of a zero, or one is a NaN.
  void emit_arithmetic_slow_path(const Instruction& instruction, Label& resume) override {
    const FloatRegister to = float_result(instruction);
    const FloatRegister other = float_reg(instruction, float_reg(instruction, 1) == to ? 0 : 1);
    Label unordered;
    assembler_.jcc(Flags::kParity, unordered, Distance::kShort);
    assembler_.sse(instruction.node->is(Op::kMin) ? VectorOp::kOrps : VectorOp::kAndps, to, other);
    assembler_.jmp(resume);
    assembler_.bind(unordered);
    assembler_.float_op(FloatOp::kAdd, precision_of(instruction.size), to, other);
    assembler_.jmp(resume);
  }

  // --- Comparisons

  // Returns the flags under which the test holds.
  Flags compare(const Instruction& instruction) {
    const InputTest& test = instruction.test;
    if (test.kind == InputTest::Kind::kFloats) {
      const FloatOperand right = float_operand(instruction, 1);
      note_faulting_access(instruction, assembler_.offset());
      assembler_.ucomis(precision_of(test.size), float_reg(instruction, 0), right);
    } else {
      const Operand left = operand(instruction, 0);
      const Source right = source(instruction, 1);
      note_faulting_access(instruction, assembler_.offset());
      test.kind == InputTest::Kind::kBits ? assembler_.test_bits(test.size, left, right)
                                          : assembler_.compare(test.size, left, right);
    }
    return flags_of(test);
  }

  void jump_on_comparison(const Instruction& instruction, bool if_holds, Label& target) override {
    const Flags holds = compare(instruction);
    const Flags flags = if_holds ? holds : negate(holds);
    if (!needs_parity(instruction.test)) return assembler_.jcc(flags, target);
    Label unordered;
    if (flags == Flags::kEqual) {
      assembler_.jcc(Flags::kParity, unordered, Distance::kShort);
    } else {
      assembler_.jcc(Flags::kParity, target);
    }
    assembler_.jcc(flags, target);
    assembler_.bind(unordered);
  }

  bool try_select_without_jump(const Instruction& instruction) override {
    if (instruction.test.kind == InputTest::Kind::kClass || needs_parity(instruction.test)) {
      return false;
    }
    const Flags holds = compare(instruction);
    const Register to = result(instruction);
    if (instruction.opcode == Opcode::kSetIf) {
      assembler_.setcc(holds, to);
      assembler_.movzx(to, Size::k8, to);
      return true;
    }
    const Operand if_true = operand(instruction, 2);
    const Operand if_false = operand(instruction, 3);
    if (if_true.is(to)) {
      assembler_.cmov(negate(holds), instruction.size, to, if_false);
    } else {
      if (!if_false.is(to)) assembler_.mov(instruction.size, to, if_false);
      assembler_.cmov(holds, instruction.size, to, if_true);
    }
    return true;
  }

  const x64::CpuFeatures& cpu_ = x64::cpu_features();
};

}  // namespace

std::unique_ptr<CodeEmitter> CodeEmitter::make(Lowering& lowering, codegen::JavaMasm& masm,
                                               GeneratedCode& code) {
  return std::make_unique<X64Emitter>(lowering, masm, code);
}

}  // namespace bromo::optimizer::machine
