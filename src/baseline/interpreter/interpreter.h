// Generates the interpreter: each template once, with operands decoded from the bytecode at run
// time.
//
// The stack pointer is the top of the operand stack, so a call's last arguments are already where
// the callee expects them. The position register points at the current instruction.
#pragma once

#include "baseline/templates/templates.h"

#define BROMO_OWN_METHOD(member) BROMO_LINKED(kOwnMethodRegister, Method, member)

namespace bromo::baseline {

class Interpreter final : Templates {
 public:
  Interpreter() : Templates{kVisibleBottom, 2 * kVisibleSlots, kPosition} {}

  void generate();

 private:
  static constexpr Register kPosition = kPositionRegister;
  static constexpr Register kEntry = kEntryRegister;
  // Temporaries of a template that has asked the virtual stack for no register.
  static constexpr Register kOperand = kResultRegister;
  static constexpr Register kCount = kArgumentRegisters[3];
  static constexpr int32_t kWord = kSlotBytes;
  static constexpr int32_t kRegisterSlots = kArgumentRegisterCount;
  static constexpr int32_t kHeaderBytes = sizeof(TemplateFrame);
  // No template looks deeper into the operand stack than this.
  static constexpr uint32_t kVisibleSlots = 4;
  static constexpr Memory kVisibleBottom{kStackPointer, (kVisibleSlots - 1) * kWord};
  static_assert(kFrameAlignment == kSlotBytes, "the stack pointer moves by single slots");

  void with_profile(FunctionRef<void(Memory)> update) override;

  void start_template();
  void commit_stack();
  void dispatch(uint32_t advance);
  // Ends a template that falls through.
  void finish();
  void restore_step_return();

  void load_operand(Register to, int32_t offset, Size size, bool is_signed);
  // Loads the instruction's resolved constant pool entry into the entry register.
  void load_resolved_word(Label& unresolved);
  Memory local_operand();
  void load_constants(Register to);
  void reload_registers();

  void emit_template(Opcode opcode);
  bool emit_local_access(Opcode opcode);
  void emit_wide();
  void emit_ldc();
  void emit_ldc2();
  void load_pool_tag(Register tag, Register index);
  void take_branch(Size offset_size);
  void emit_conditional_branch();
  void emit_subroutine_call();
  void emit_switch();
  void emit_return();
  void emit_field_access();
  void resolve_call();
  void select_target(Register receiver);
  void emit_invoke();
  void call_and_continue(bool may_have_appendix);
  void resolve_class();
  void emit_new();
  void emit_new_primitive_array();
  void emit_new_reference_array();
  void emit_new_multi_array();

  void emit_method_entry();
  void build_frame();
  void emit_resumptions();
  void emit_tracing();
  void emit_tables();

  Opcode opcode_ = Opcode::kNop;
  uint32_t length_ = 0;
  bool is_wide_ = false;
  bool is_step_ = false;  // The template is being generated as one of TemplateStubs::step.

  Label templates_[classfile::kOpcodeCount];
  Label dispatch_table_;
  Label plain_table_;

  Label trace_any_;
  Label trace_return_;
  Label narrowing_table_;
  Label back_edge_;
};

}  // namespace bromo::baseline
