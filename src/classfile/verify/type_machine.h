// Executes instructions on types instead of values (JVMS 4.10.1.9). Type checking and inference
// differ only in how they steer the machine.
#pragma once

#include "classfile/bytecode_stream.h"
#include "classfile/verify/type_system.h"

namespace bromo::classfile {

class TypeMachine {
 public:
  // Starts at the method's entry. The method's code meets the static constraints.
  TypeMachine(Arena& arena, TypeSystem& types, const MethodInfo& method);

  const MethodBody& method() const { return body_; }
  // Returns a view of the current types, which the next instruction changes.
  TypeFrame frame() const { return {locals_, stack_.first(depth_), is_this_uninitialized_}; }
  void set_frame(const TypeFrame& frame);

  // Changes whenever the locals may have changed, so that handlers need not be looked at again.
  uint32_t locals_version() const { return locals_version_; }
  // The type that a handler finds on the stack.
  Type caught_type(const ExceptionHandler& handler);

  void execute(Instruction instruction);

 private:
  void push(Type type);
  Type pop_slot();
  Type pop(Type expected);
  // `mismatch` is the headline if the operand is an object of another class.
  Type pop(Type expected, Headline mismatch);
  Type pop_reference();
  Type pop_array(Opcode opcode, std::string_view element_letters);
  void reject_operand(Headline headline, Type found, std::string_view expected);
  void reject_local(Instruction instruction, Type found, uint32_t slots);
  void replace_everywhere(Type old_type, Type new_type);

  void load_local(Instruction instruction);
  void store_local(Instruction instruction);
  void access_array(Instruction instruction);
  void shuffle(Opcode opcode);
  void compute(Opcode opcode);
  void load_constant(PoolIndex index);
  void return_from_method(Opcode opcode);
  void access_field(Opcode opcode, PoolIndex index);
  bool declares_field(NameAndType field) const;
  void invoke(Opcode opcode, PoolIndex index);
  void invoke_constructor(Type holder, NameAndType constructor);
  void check_invokespecial_holder(Type holder);
  void check_protected(Opcode opcode, Type holder, NameAndType member, Type receiver);
  void allocate(Instruction instruction);
  void execute_other(Instruction instruction);

  TypeSystem& types_;
  Verdict& verdict_;
  MethodBody body_;
  Type result_;
  std::span<Type> locals_;
  std::span<Type> stack_;
  uint32_t depth_ = 0;
  uint32_t locals_version_ = 0;
  bool is_this_uninitialized_ = false;
};

}  // namespace bromo::classfile
