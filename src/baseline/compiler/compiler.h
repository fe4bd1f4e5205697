// The baseline compiler: the templates in line, in one pass, with constant operands.
//
// The stack pointer stays at the end of the frame, except around a call that needs it at the top of
// the operand stack. An instruction that is not resolved yet runs the interpreter's template.
#pragma once

#include "baseline/templates/templates.h"
#include "classfile/analysis/control_flow.h"

namespace bromo::baseline {

class Compiler final : Templates {
 public:
  Compiler(Thread& thread, Method& method);

  Code* compile();

 private:
  using BasicBlock = classfile::BasicBlock;
  using Instruction = classfile::Instruction;

  struct Block {
    Label start;
    Label counted;  // Of a loop header: after it has counted and polled.
    bool is_target = false;
    bool is_loop_header = false;
  };

  static bool is_object_constructor(const Method& method) {
    return method.holder->super == nullptr && method.is_constructor();
  }
  static Memory address_of_member(const auto& member) {
    return Memory::absolute(address_of(&member));
  }

  void with_profile(FunctionRef<void(Memory)> update) override;

  Block& block_at(Bci bci) { return blocks_[flow_.index_at(bci)]; }
  uint32_t resolved_word(Instruction instruction) const {
    return load_acquire(method_.resolved.get()[instruction.pool_index()]);
  }
  const Class* resolved_class(Instruction instruction) const {
    return Link<Class>::from_bits(resolved_word(instruction));
  }
  const ResolvedCall* resolved_call(Instruction instruction) const;
  void set_position(Bci bci);
  void point_at_operands() { set_stack_pointer(stack_.home(stack_.depth()).plus(kSlotBytes)); }
  void point_at_frame_end() { set_stack_pointer(Memory{kFramePointer, -frame_bytes_}); }
  void push_object(Handle object);

  void analyze();
  void emit_prologue();
  void emit_block(const BasicBlock& block, Block& labels);
  void emit_instruction(Instruction instruction);
  void emit_jump_table();

  // The next five give false, and emit nothing, if the instruction is not resolved.
  bool emit_resolved(Instruction instruction);
  bool emit_constant(Instruction instruction);
  bool emit_field_access(Instruction instruction);
  bool emit_invoke(Instruction instruction);
  bool emit_allocation(Instruction instruction);

  void emit_step(Instruction instruction);
  void select_target(Opcode opcode, const ResolvedCall& call);
  void call_selected(uint32_t argument_slots);
  void emit_object_construction(const Method& constructor);
  void emit_new_array(const Class& type);
  void emit_conditional_branch(Instruction instruction, const Comparison& operands);
  void emit_goto(Bci target);
  void emit_table_switch(const classfile::Switch& cases);
  void emit_lookup(const classfile::Switch& cases, Register key, uint32_t low, uint32_t high,
                   Label& unmatched);
  void emit_case(uint32_t counter, Bci target);
  void emit_subroutine_return(Instruction instruction);
  void notify_return(ValueKind kind);
  void emit_return(Opcode opcode);

  Thread& thread_;
  Method& method_;
  Profile* profile_;
  Arena arena_;
  classfile::ControlFlow flow_;
  classfile::BlockTable<Block> blocks_;
  int32_t frame_bytes_;
  uint64_t never_null_locals_ = 0;

  Bci bci_{};
  const BasicBlock* block_ = nullptr;
  bool is_reachable_ = true;  // By falling through.

  std::vector<Handle> constants_;
  std::vector<JumpTableEntry> jump_table_;
};

}  // namespace bromo::baseline
