// Emits the vector instructions of x86-64.
#pragma once

#include "optimizer/backend/emission/emitter.h"
#include "optimizer/backend/x64/vector_instruction.h"

namespace bromo::optimizer::machine {

class VectorCodeEmitter : public CodeEmitter {
 protected:
  using CodeEmitter::CodeEmitter;

  x64::Assembler& assembler_ = masm_.native_assembler();

 private:
  void emit_vector(const Instruction& generic) final;
  void emit_from_table(const VectorInstruction& instruction);
  void emit_lane_shift(const VectorInstruction& instruction);
  void emit_indexed_access(const VectorInstruction& instruction);
  AnyOperand right_operand(const VectorInstruction& instruction);
  void copy_input(FloatRegister to, const VectorInstruction& instruction, int input);

  const VectorLevel level_ = vector_level();
};

}  // namespace bromo::optimizer::machine
