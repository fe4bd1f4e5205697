// Emits the vector instructions of AArch64, and its loads and stores of two registers.
#pragma once

#include "optimizer/backend/arm64/instruction.h"
#include "optimizer/backend/emission/emitter.h"

namespace bromo::optimizer::machine {

class VectorCodeEmitter : public CodeEmitter {
 protected:
  using CodeEmitter::CodeEmitter;

  arm64::Assembler& assembler_ = masm_.native_assembler();

 private:
  void emit_vector(const Instruction& generic) final;
  void emit_blend(const VectorInstruction& instruction);
  void emit_access(const VectorInstruction& instruction);
  bool try_emit_pair(const Instruction& first, const Instruction& second) final;
};

}  // namespace bromo::optimizer::machine
