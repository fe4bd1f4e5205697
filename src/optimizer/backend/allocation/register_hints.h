// Which register each value prefers, so that fewer moves are needed.
#pragma once

#include "optimizer/backend/lir/lir.h"

namespace bromo::optimizer::lir {

class RegisterHints {
 public:
  explicit RegisterHints(const Function& function) : hints_{function} {
    for (const Block* block : function.blocks) {
      for (const Instruction* instruction : block->instructions) learn(*block, *instruction);
    }
    for (const Block* block : function.blocks) {
      for (const Phi& phi : block->phis) {
        for (size_t i = 0; i < phi.inputs.size(); ++i) {
          if (function[phi.inputs[i]].is_constant()) continue;
          tie(phi.inputs[i], phi.result, 2 * block->predecessors[i]->frequency);
        }
      }
    }
  }

  // The first of `candidates` that the value, or one that it flows into, prefers.
  Register choose(Value value, RegisterMask candidates) const {
    for (int step = 0; step < kMaxSteps && value != Value::kNone; ++step) {
      const Hint& hint = hints_[value];
      if ((mask_of(hint.reg) & candidates) != 0) return hint.reg;
      value = hint.flows_into;
    }
    return kNoRegister;
  }

  // A reload returns to the same register, and the other inputs of a phi follow the first.
  void note_assignment(Value value, Register reg) {
    for (int step = 0; step < kMaxSteps && value != Value::kNone; ++step) {
      Hint& hint = hints_[value];
      if (hint.reg != kNoRegister) return;
      hint.reg = reg;
      value = hint.flows_into;
    }
  }

  void force(Value value, Register reg) { hints_[value].reg = reg; }

 private:
  static constexpr int kMaxSteps = 6;

  struct Hint {
    Value flows_into = Value::kNone;
    float weight = -1;
    Register reg = kNoRegister;
  };

  void tie(Value value, Value successor, float weight) {
    Hint& hint = hints_[value];
    if (weight >= hint.weight && value != successor) hint = {successor, weight, kNoRegister};
  }

  void learn(const Block& block, const Instruction& instruction) {
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Operand& operand = instruction.operands[i];
      Hint& hint = hints_[operand.value];
      if (operand.hint != kNoRegister && block.frequency > hint.weight) {
        hint = {Value::kNone, block.frequency, operand.hint};
      } else if (i == 0 && instruction.reusable_operands != 0 && hint.reg == kNoRegister) {
        tie(operand.value, instruction.result, block.frequency);
      }
    }
  }

  ValueMap<Hint> hints_;
};

}  // namespace bromo::optimizer::lir
