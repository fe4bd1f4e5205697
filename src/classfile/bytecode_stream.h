// Decoding the instructions of verified or trusted bytecode.
#pragma once

#include <span>

#include "base/value_kind.h"
#include "classfile/method_code.h"
#include "classfile/opcodes.h"

namespace bromo::classfile {

struct SwitchCase {
  int32_t key;
  Bci target;
};

// The operands of either switch. Cases are in increasing order of key.
class Switch {
 public:
  Switch(const uint8_t* bytecode, Bci bci)
      : operands_{bytecode + align_up(bci + 1, 4)},
        bci_{bci},
        is_table_{bytecode[bci] == raw(Opcode::kTableswitch)} {}

  Bci default_target() const { return bci_ + word(0); }
  uint32_t case_count() const { return is_table_ ? word(2) - word(1) + 1 : word(1); }
  SwitchCase case_at(uint32_t index) const {
    if (is_table_) return {static_cast<int32_t>(word(1) + index), bci_ + word(3 + index)};
    return {static_cast<int32_t>(word(2 + 2 * index)), bci_ + word(3 + 2 * index)};
  }
  Bci next_bci() const {
    return align_up(bci_ + 1, 4) + 4 * (is_table_ ? 3 + case_count() : 2 + 2 * case_count());
  }

 private:
  uint32_t word(uint32_t index) const { return read_u4(operands_ + size_t{4} * index); }

  const uint8_t* operands_;
  Bci bci_;
  bool is_table_;
};

// One instruction. A `wide` prefix is part of the instruction that it widens.
class Instruction {
 public:
  Instruction(std::span<const uint8_t> bytecode, Bci bci) : at_{bytecode.data() + bci}, bci_{bci} {}

  Bci bci() const { return bci_; }
  bool is_wide() const { return at_[0] == raw(Opcode::kWide); }
  // Never kWide.
  Opcode opcode() const { return static_cast<Opcode>(at_[is_wide() ? 1 : 0]); }

  Bci next_bci() const {
    const uint32_t length = kOpcodeInfo[at_[0]].length;
    if (length != 0) return bci_ + length;
    if (is_wide()) return bci_ + (opcode() == Opcode::kIinc ? 6 : 4);
    return as_switch().next_bci();
  }

  // The local variable of any load or store (`iload_2` too), `iinc` or `ret`.
  uint32_t local_index() const {
    if (is_wide()) return read_u2(at_ + 2);
    if (kOpcodeInfo[at_[0]].length != 1) return at_[1];
    return (at_[0] - raw(is_local_load(opcode()) ? Opcode::kIload0 : Opcode::kIstore0)) % 4U;
  }
  // The kind that a load or store of a local or an array element moves. `baload` and `bastore` give
  // kByte.
  ValueKind value_kind() const;

  int32_t increment() const { return is_wide() ? read_s2(at_ + 4) : static_cast<int8_t>(at_[2]); }
  // The value of `iconst_<i>`, `bipush` or `sipush`.
  int32_t int_constant() const {
    if (opcode() == Opcode::kBipush) return static_cast<int8_t>(at_[1]);
    return opcode() == Opcode::kSipush ? read_s2(at_ + 1) : at_[0] - raw(Opcode::kIconst0);
  }

  PoolIndex pool_index() const {
    return opcode() == Opcode::kLdc ? PoolIndex{at_[1]} : read_index(at_ + 1);
  }
  // The operand of `newarray`.
  ValueKind element_kind() const { return static_cast<ValueKind>(at_[1]); }
  // The operand of `multianewarray`.
  uint32_t dimensions() const { return at_[3]; }

  Bci branch_target() const {
    const int32_t offset = kOpcodeInfo[at_[0]].length == 5 ? read_s4(at_ + 1) : read_s2(at_ + 1);
    return bci_ + offset;
  }
  Switch as_switch() const { return {at_ - bci_, bci_}; }

  // Visits the targets of a branch or switch, repeats included. Other instructions have none.
  template <typename Visit>
  void for_each_target(Visit visit) const {
    if (is_branch(opcode())) {
      visit(branch_target());
    } else if (is_switch(opcode())) {
      const Switch operands = as_switch();
      for (uint32_t i = 0; i < operands.case_count(); ++i) visit(operands.case_at(i).target);
      visit(operands.default_target());
    }
  }

 private:
  const uint8_t* at_;
  Bci bci_;
};

// Iterates over instructions: `for (const Instruction instruction :
// BytecodeStream{code.bytecode})`.
class BytecodeStream {
 public:
  class Iterator {
   public:
    Iterator(std::span<const uint8_t> bytecode, Bci bci) : bytecode_{bytecode}, bci_{bci} {}
    Instruction operator*() const { return {bytecode_, bci_}; }
    Iterator& operator++() {
      bci_ = (**this).next_bci();
      return *this;
    }
    bool operator==(const Iterator& other) const { return bci_ == other.bci_; }

   private:
    std::span<const uint8_t> bytecode_;
    Bci bci_;
  };

  explicit BytecodeStream(std::span<const uint8_t> bytecode) : bytecode_{bytecode} {}
  // `start` and `end` are instruction boundaries.
  BytecodeStream(std::span<const uint8_t> bytecode, Bci start, Bci end)
      : bytecode_{bytecode.first(end)}, start_{start} {}

  Iterator begin() const { return {bytecode_, start_}; }
  Iterator end() const { return {bytecode_, static_cast<Bci>(bytecode_.size())}; }

 private:
  std::span<const uint8_t> bytecode_;
  Bci start_{};
};

// What an instruction pops and pushes, in slots.
struct StackEffect {
  uint32_t pops;
  uint32_t pushes;
};

StackEffect stack_effect(const ConstantPool& pool, Instruction instruction);

// Returns the kind that `ldc`, `ldc_w` or `ldc2_w` of the entry pushes; kVoid if the entry is not
// loadable.
ValueKind constant_kind(const ConstantPool& pool, PoolIndex index);

}  // namespace bromo::classfile
