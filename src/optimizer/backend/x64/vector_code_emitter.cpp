#include "optimizer/backend/x64/vector_code_emitter.h"

namespace bromo::optimizer::machine {
namespace {

using Form = VectorInstruction::Form;
using x64::VectorEncoding;
using x64::VectorOp;

constexpr int kLeft = VectorInstruction::kLeft;
constexpr int kRight = VectorInstruction::kRight;
constexpr int kAccumulator = VectorInstruction::kAccumulator;
constexpr int kExtra = VectorInstruction::kExtra;

// An encoding has only a register's number, whatever its bank.
constexpr FloatRegister kMaskRegister{1};
FloatRegister numbered_like(lir::Register reg) {
  return lir::is_general(reg) ? FloatRegister{raw(reg)} : lir::as_floating(reg);
}

}  // namespace

void VectorCodeEmitter::emit_vector(const Instruction& generic) {
  const auto& instruction = static_cast<const VectorInstruction&>(generic);
  switch (instruction.form) {
    case Form::kCompute:
    case Form::kStore: return emit_from_table(instruction);
    case Form::kShift: return emit_lane_shift(instruction);
    case Form::kGather:
    case Form::kScatter: return emit_indexed_access(instruction);
  }
}

void VectorCodeEmitter::copy_input(FloatRegister to, const VectorInstruction& instruction,
                                   int input) {
  move_input(lir::register_of(to), instruction, input);
}

AnyOperand VectorCodeEmitter::right_operand(const VectorInstruction& instruction) {
  if (!instruction.has(kRight)) {
    return instruction.form == Form::kStore ? numbered_like(instruction.result_location)
                                            : kMaskRegister;
  }
  if (instruction.inputs[kRight].is_memory()) return address(instruction);
  const lir::Register location = instruction.operand_of(kRight).location;
  if (location == lir::kHome) return operand(instruction, kRight);
  return numbered_like(location);
}

void VectorCodeEmitter::emit_from_table(const VectorInstruction& instruction) {
  const bool stores = instruction.form == Form::kStore;
  const FloatRegister reg = stores ? float_reg(instruction, kExtra)
                            : instruction.result == lir::Value::kNone
                                ? kMaskRegister
                                : numbered_like(instruction.result_location);
  const bool is_sse = level_ == VectorLevel::kSse &&
                      !VectorEncoding::of(instruction.op).has(VectorEncoding::kOnlyAvx);
  if (instruction.has(kAccumulator))
    copy_input(float_result(instruction), instruction, kAccumulator);
  if (is_sse && instruction.has(kLeft)) copy_input(reg, instruction, kLeft);
  const AnyOperand right = right_operand(instruction);
  const bool is_copy = instruction.op == VectorOp::kMovaps;
  if (is_copy && right.register_number() == raw(reg)) return;

  const bool names_register = !stores && instruction.has(kExtra);
  const auto immediate = static_cast<uint8_t>(
      names_register ? raw(float_reg(instruction, kExtra)) << 4 : instruction.immediate);
  note_faulting_access(instruction, assembler_.offset());
  if (is_sse) return assembler_.sse(instruction.op, reg, right, immediate);
  assembler_.avx(instruction.op, instruction.length, instruction.masking, raw(reg),
                 instruction.has(kLeft) ? raw(float_reg(instruction, kLeft)) : 0, right, immediate);
}

void VectorCodeEmitter::emit_lane_shift(const VectorInstruction& instruction) {
  const FloatRegister to = float_result(instruction);
  if (level_ != VectorLevel::kSse) {
    return assembler_.avx(instruction.shift, instruction.length, to, float_reg(instruction, kLeft),
                          instruction.immediate);
  }
  copy_input(to, instruction, kLeft);
  assembler_.sse(instruction.shift, to, instruction.immediate);
}

// The indices go through the scratch register, since xmm4's number would read as "no index".
void VectorCodeEmitter::emit_indexed_access(const VectorInstruction& instruction) {
  const auto scale = static_cast<Scale>(instruction.node->access.scale);
  masm_.load_address(Size::k64, kScratch, address(instruction));
  copy_input(kFloatScratch, instruction, kLeft);
  if (instruction.form == Form::kScatter) {
    note_faulting_access(instruction, assembler_.offset());
    return assembler_.scatter(instruction.size, instruction.length, float_reg(instruction, kExtra),
                              kScratch, kFloatScratch, scale);
  }
  const FloatRegister to = float_result(instruction);
  const FloatRegister mask = lir::as_floating(instruction.temps[0]);
  if (instruction.has(kRight)) copy_input(mask, instruction, kRight);
  assembler_.avx(VectorOp::kPxor, x64::VectorLength::k128, to, to, AnyOperand{to});
  note_faulting_access(instruction, assembler_.offset());
  if (instruction.has(kRight)) {
    assembler_.gather(instruction.size, instruction.length, to, kScratch, kFloatScratch, scale,
                      mask);
  } else {
    assembler_.gather(instruction.size, instruction.length, to, kScratch, kFloatScratch, scale);
  }
}

}  // namespace bromo::optimizer::machine
