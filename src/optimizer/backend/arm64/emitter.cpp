// The arithmetic and the comparisons of AArch64.
#include "optimizer/backend/arm64/vector_code_emitter.h"

namespace bromo::optimizer::machine {
namespace {

using Flags = arm64::Condition;

// A comparison with a NaN sets the flags of "above" and of the signed "less".
Flags flags_of(const InputTest& test) {
  const bool floating = test.kind == InputTest::Kind::kFloats;
  switch (test.condition) {
    case Condition::kEqual: return Flags::kEqual;
    case Condition::kNotEqual: return Flags::kNotEqual;
    case Condition::kLess: return floating ? Flags::kBelow : Flags::kLess;
    case Condition::kLessEqual: return floating ? Flags::kBelowEqual : Flags::kLessEqual;
    case Condition::kBelow: return floating ? Flags::kLess : Flags::kBelow;
    case Condition::kBelowEqual: return floating ? Flags::kLessEqual : Flags::kBelowEqual;
    case Condition::kGreater: return Flags::kGreater;
    case Condition::kGreaterEqual: return Flags::kGreaterEqual;
    case Condition::kAbove: return Flags::kAbove;
    case Condition::kAboveEqual: return Flags::kAboveEqual;
    default: BROMO_UNREACHABLE();
  }
}

class Arm64Emitter final : public VectorCodeEmitter {
 public:
  Arm64Emitter(Lowering& lowering, codegen::JavaMasm& masm, GeneratedCode& code)
      : VectorCodeEmitter{lowering, masm, code} {}

 private:
  void emit_arithmetic(const Instruction& generic) override {
    const auto& instruction = static_cast<const Arithmetic&>(generic);
    std::visit([&](auto operation) { emit(operation, instruction); }, instruction.operation);
  }

  static Register reg_or_zero(const Instruction& instruction, int input) {
    return instruction.inputs[input].is_operand() ? reg(instruction, input) : arm64::zr;
  }
  static arm64::Shifted shifted_right(const Arithmetic& instruction) {
    return {reg(instruction, 1), std::get<arm64::Shift>(instruction.adjustment),
            instruction.amount};
  }

  // --- Integers

  void emit(arm64::AddOp op, const Arithmetic& instruction) {
    const auto with = [&](auto right) {
      assembler_.add_sub(op, instruction.size, result(instruction), reg_or_zero(instruction, 0),
                         right);
    };
    if (instruction.immediate) return with(*instruction.immediate);
    if (const auto* extension = std::get_if<arm64::Extend>(&instruction.adjustment))
      return with(arm64::Extended{reg(instruction, 1), *extension, instruction.amount});
    with(shifted_right(instruction));
  }

  void emit(arm64::LogicOp op, const Arithmetic& instruction) {
    const auto with = [&](auto right) {
      assembler_.logic(op, instruction.size, result(instruction), reg_or_zero(instruction, 0),
                       right);
    };
    if (instruction.immediate) return with(static_cast<uint64_t>(*instruction.immediate));
    with(shifted_right(instruction));
  }

  void emit(arm64::MultiplyOp op, const Arithmetic& instruction) {
    assembler_.multiply(op, instruction.size, result(instruction), reg(instruction, 0),
                        reg(instruction, 1), reg_or_zero(instruction, 2));
  }

  void emit(arm64::DivideOp op, const Arithmetic& instruction) {
    assembler_.divide(op, instruction.size, result(instruction), reg(instruction, 0),
                      reg(instruction, 1));
  }

  void emit(arm64::Shift kind, const Arithmetic& instruction) {
    const auto by = [&](auto count) {
      assembler_.shift(kind, instruction.size, result(instruction), reg(instruction, 0), count);
    };
    if (instruction.immediate) return by(static_cast<uint32_t>(*instruction.immediate));
    by(reg(instruction, 1));
  }

  void emit(BitField field, const Arithmetic& instruction) {
    const uint32_t bits = arm64::bits_of(instruction.size);
    assembler_.bitfield(field.op, instruction.size, result(instruction), reg(instruction, 0),
                        field.moves_up ? (bits - field.lowest) % bits : field.lowest,
                        (field.moves_up ? 0 : field.lowest) + field.width - 1);
  }

  void emit(arm64::UnaryOp op, const Arithmetic& instruction) {
    assembler_.unary(op, instruction.source_size, result(instruction), reg(instruction, 0));
  }

  void emit(arm64::SelectOp op, const Arithmetic& instruction) {
    assembler_.select(op, instruction.size, result(instruction), reg_or_zero(instruction, 2),
                      reg_or_zero(instruction, 3), compare(instruction));
  }

  // --- Floating point

  void emit(arm64::FloatUnaryOp op, const Arithmetic& instruction) {
    assembler_.float_unary(op, precision_of(instruction.source_size), float_result(instruction),
                           float_reg(instruction, 0));
  }

  void emit(arm64::FloatOp op, const Arithmetic& instruction) {
    assembler_.float_op(op, precision_of(instruction.size), float_result(instruction),
                        float_reg(instruction, 0), float_reg(instruction, 1));
  }

  void emit(arm64::FusedOp op, const Arithmetic& instruction) {
    assembler_.fused(op, precision_of(instruction.size), float_result(instruction),
                     float_reg(instruction, 0), float_reg(instruction, 1),
                     float_reg(instruction, 2));
  }

  void emit(arm64::ToIntegerOp op, const Arithmetic& instruction) {
    assembler_.to_integer(op, instruction.size, result(instruction),
                          precision_of(instruction.source_size), float_reg(instruction, 0));
  }

  // A load would take three instructions.
  bool try_make_float(Precision precision, FloatRegister to, int64_t bits) override {
    const Size size = precision == Precision::kDouble ? Size::k64 : Size::k32;
    const uint64_t word = size == Size::k64 ? bits : static_cast<uint32_t>(bits);
    if (const auto encoded = arm64::encode_float_immediate(precision, word)) {
      assembler_.fmov(precision, to, *encoded);
      return true;
    }
    if (size == Size::k64 && static_cast<uint32_t>(word) != 0) return false;
    assembler_.fmov(size, to, assembler_.in_register(size, bits, arm64::kValueTemp));
    return true;
  }

  // --- Conversions

  void emit(Conversion conversion, const Arithmetic& instruction) {
    const Size from_size = instruction.source_size;
    const Register to = result(instruction);
    switch (conversion) {
      case Conversion::kSignExtend:
        masm_.sign_extend(instruction.size, to, from_size, operand(instruction, 0));
        return;
      case Conversion::kZeroExtend:
      case Conversion::kTruncate: {
        const Operand from = operand(instruction, 0);
        if (!from.is_register()) {
          masm_.load(from_size, to, from.memory());
        } else if (conversion == Conversion::kTruncate || from_size != Size::k32 || !from.is(to)) {
          assembler_.zero_extend(to, from_size, from.reg());
        }
        return;
      }
      case Conversion::kBitCount: return count_bits(from_size, to, reg(instruction, 0));
      case Conversion::kIntToFloat:
        return masm_.integer_to_float(precision_of(instruction.size), float_result(instruction),
                                      from_size, reg(instruction, 0));
      case Conversion::kHalfToFloat:
        return masm_.half_to_float(float_result(instruction), reg(instruction, 0));
      case Conversion::kFloatToHalf:
        return masm_.float_to_half(to, float_reg(instruction, 0), kFloatScratch);
    }
  }

  // Only the vector unit counts bits. The move into it clears the rest of its register.
  void count_bits(Size size, Register to, Register from) {
    constexpr uint8_t kBytes = raw(kFloatScratch);
    assembler_.fmov(size, kFloatScratch, from);
    assembler_.emit(encode(arm64::VectorOp::kCnt, Size::k8, {kBytes, kBytes}));
    assembler_.emit(encode(arm64::VectorOp::kAddv, Size::k8, {kBytes, kBytes}));
    assembler_.fmov(Size::k32, to, kFloatScratch);
  }

  // --- Comparisons

  // Returns the flags under which the test holds.
  Flags compare(const Instruction& instruction) {
    const InputTest& test = instruction.test;
    if (test.kind == InputTest::Kind::kIntegers) {
      assembler_.compare(test.size, reg(instruction, 0), source(instruction, 1));
    } else if (test.kind == InputTest::Kind::kBits) {
      assembler_.test_bits(test.size, reg(instruction, 0), source(instruction, 1));
    } else if (instruction.inputs[1].is_immediate()) {
      assembler_.fcmp_zero(precision_of(test.size), float_reg(instruction, 0));
    } else {
      assembler_.fcmp(precision_of(test.size), float_reg(instruction, 0),
                      float_reg(instruction, 1));
    }
    return flags_of(test);
  }

  void jump_on_comparison(const Instruction& instruction, bool if_holds, Label& target) override {
    const InputTest& test = instruction.test;
    if (test.kind != InputTest::Kind::kFloats && instruction.inputs[1].is_immediate() &&
        try_jump_without_flags(
            instruction, if_holds ? test.condition : negated(test.condition, Type::kInt), target)) {
      return;
    }
    const Flags holds = compare(instruction);
    assembler_.branch(if_holds ? holds : negate(holds), target);
  }

  bool try_jump_without_flags(const Instruction& instruction, Condition condition, Label& target) {
    const Size size = instruction.test.size;
    const Register value = reg(instruction, 0);
    const int32_t right = instruction.inputs[1].value;
    if (instruction.test.kind == InputTest::Kind::kBits) {
      const uint64_t bits =
          size == Size::k64 ? int64_t{right} : int64_t{static_cast<uint32_t>(right)};
      if (!std::has_single_bit(bits)) return false;
      assembler_.branch_on_bit(condition == Condition::kEqual, value, std::countr_zero(bits),
                               target);
      return true;
    }
    if (right != 0) return false;
    switch (condition) {
      case Condition::kEqual:
      case Condition::kBelowEqual: assembler_.branch_on_zero(true, size, value, target); break;
      case Condition::kNotEqual:
      case Condition::kAbove: assembler_.branch_on_zero(false, size, value, target); break;
      case Condition::kLess:
      case Condition::kGreaterEqual:
        assembler_.branch_on_bit(condition != Condition::kLess, value, arm64::bits_of(size) - 1,
                                 target);
        break;
      default: return false;
    }
    return true;
  }

  // Selection has made an arithmetic instruction of each other select.
  bool try_select_without_jump(const Instruction& /*instruction*/) override { return false; }
};

}  // namespace

std::unique_ptr<CodeEmitter> CodeEmitter::make(Lowering& lowering, codegen::JavaMasm& masm,
                                               GeneratedCode& code) {
  return std::make_unique<Arm64Emitter>(lowering, masm, code);
}

}  // namespace bromo::optimizer::machine
