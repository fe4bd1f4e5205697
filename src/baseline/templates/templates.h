// What each bytecode does, written once for the interpreter and the baseline compiler.
//
// A template works on the virtual stack and on operands that its tier has decoded. For the compiler
// those are constants. For the interpreter they are in registers: a resolved entry is then given as
// null, and found in kEntryRegister.
//
// A template makes all its checks before it drops an operand, because the frame's reference map is
// the one before the instruction.
#pragma once

#include "base/function_ref.h"
#include "baseline/templates/template_stubs.h"
#include "baseline/templates/virtual_stack.h"
#include "classfile/bytecode_stream.h"
#include "codegen/sequences/stub_assembler.h"
#include "layout/metadata/resolved.h"

namespace bromo::baseline {

using classfile::Opcode;

inline constexpr Register kEntryRegister = kResultRegister;

class Templates : protected codegen::StubAssembler {
 public:
  virtual ~Templates() = default;

 protected:
  // Operands that have left the virtual stack. They last until the instruction ends.
  struct Comparison {
    Size size;
    Operand left;
    Source right;
  };

  Templates(Memory stack_bottom, uint32_t stack_capacity, Source position)
      : stack_{*this, stack_bottom, stack_capacity}, position_{position} {}

  // Emits `update` so that it runs if the method has a profile. It gets this instruction's record,
  // and may change the record and scratch registers.
  virtual void with_profile(FunctionRef<void(Memory record)> update) = 0;

  // Emits `athrow`, or an instruction that has no operand in the bytecode and goes on to the next.
  // False for any other instruction.
  bool emit_plain(Opcode opcode);

  // --- templates.cpp

  void store_local(ValueKind kind, uint32_t local);
  Comparison pop_comparison(ValueKind kind);
  // What a conditional branch compares, and how.
  static Predicate predicate_of(Opcode branch);
  static ValueKind compared_kind(Opcode branch) {
    return branch >= Opcode::kIfAcmpeq ? ValueKind::kReference : ValueKind::kInt;
  }
  Comparison pop_operands_of(Opcode branch);
  void branch_on(Predicate predicate, const Comparison& operands, Label& target,
                 Distance distance) {
    branch(predicate, operands.size, operands.left, operands.right, target, distance);
  }
  void count_branch(bool is_taken);
  // Takes a synchronized method's own lock.
  void lock_method(Register object);
  void release_locks();
  // `kind` is as on the operand stack. `narrow` works on the result register.
  void return_value(ValueKind kind, FunctionRef<void()> narrow);
  // Counts down, and once the count is negative goes where `policy` says.
  void count_down(Memory counter, Address (*policy)(Thread*));
  void poll_in_loop();
  void notify_entry();

  // --- object_templates.cpp

  void check_null(uint32_t above, Register object);
  // Leaves the class in the type register.
  void load_and_profile_class(Register object);
  void get_field(ValueKind kind, bool is_static, const ResolvedField* field);
  void put_field(ValueKind kind, bool is_static, const ResolvedField* field);
  // With a null `type`, `resolve` comes after the test for a null object.
  void check_cast(const Class* type, FunctionRef<void()> resolve);
  void instance_of(const Class* type, FunctionRef<void()> resolve);
  // `allocate` gets every slot at home. It leaves the object in its register, or goes to a label
  // from `calling`.
  void allocate_object(uint32_t operands, FunctionRef<void(Register)> allocate);
  // Emits all of Object.<init>, which needs no frame.
  void construct_object();

  // --- Calls of the runtime, out of line. A call's label is valid until another call is added.

  void store_position() { store(Size::k32, BROMO_FRAME(position), position_); }

  template <typename Function>
  Label& throwing(Function* function, const Source& first = 0, const Source& second = 0) {
    return add_call(Call::Kind::kThrow, function, first, second).entry;
  }
  // Every slot is at home. The call returns to `resume`, with its result in `result` if it has one.
  template <typename Result, typename... Parameters>
  Label& calling(Result (*function)(Thread*, Parameters...), Register result = kNoRegister,
                 const Source& first = 0, const Source& second = 0) {
    Call& call = add_call(Call::Kind::kResume, function, first, second);
    call.result = result;
    if constexpr (!std::is_void_v<Result>) {
      call.result_size = sizeof(Result) == sizeof(uint32_t) ? Size::k32 : Size::k64;
    }
    return call.entry;
  }
  void resume() { bind(calls_.back().resume); }
  void emit_runtime_calls();

  VirtualStack stack_;
  Source position_;  // The link to the current instruction.

 private:
  struct Call {
    enum class Kind : uint8_t { kThrow, kNullPointer, kOutOfBounds, kResume, kTierUp };

    Kind kind;
    uint8_t argument_count;
    Register result = kNoRegister;
    Size result_size = Size::k64;
    Address function;
    Source position;
    Source first;
    Source second;
    uint32_t unstored_end;  // Its part of `unstored_` starts where the last call's ends.
    Label entry{};
    Label resume{};
  };

  template <typename Result, typename... Parameters>
  Call& add_call(Call::Kind kind, Result (*function)(Thread*, Parameters...), const Source& first,
                 const Source& second) {
    return add_call(kind, address_of(function), sizeof...(Parameters), first, second);
  }
  Call& add_call(Call::Kind kind, Address function, uint8_t argument_count, const Source& first,
                 const Source& second);
  void emit_call(Call& call);

  bool push_constant(Opcode opcode);
  bool shuffle(Opcode opcode);
  void arithmetic(Opcode opcode);
  void integer_operation(BinaryOp op, ValueKind kind);
  void division(ValueKind kind, Register result);
  void shift_operation(ShiftKind op, ValueKind kind);
  void float_operation(FloatBinaryOp op, ValueKind kind);
  void remainder_of_floats(ValueKind kind);
  void negate_value(ValueKind kind);
  void convert(ValueKind from, ValueKind to);
  void push_sign_of_comparison(Opcode opcode);

  struct Element {
    Register array;
    Register index;
  };
  Element check_element(uint32_t above);
  void load_element(ValueKind kind);
  void store_element(ValueKind kind);
  void check_array_store(Register array, Register value);
  void mask_if_boolean_array(Register array, Register value);
  void load_and_push(ValueKind kind, Register to, Memory address,
                     MemoryOrder order = MemoryOrder::kPlain);
  void store_value(ValueKind kind, Memory address, const Source& value,
                   MemoryOrder order = MemoryOrder::kPlain);
  Register load_field_holder(bool is_static, const ResolvedField* field, uint32_t above);
  void test_type(const Class* type, FunctionRef<void()> resolve, Register object, Label& is_null,
                 FunctionRef<Label&()> failure);
  void array_length();
  void throw_top();
  void monitor_operation(bool is_enter);

  std::vector<Call> calls_;
  std::vector<VirtualStack::Unstored> unstored_;
};

// The kind that a value has on the operand stack.
constexpr ValueKind stack_kind(ValueKind kind) {
  return size_log2(kind) < size_log2(ValueKind::kInt) ? ValueKind::kInt : kind;
}

// Most groups of opcodes list the kinds in this order.
constexpr ValueKind kind_in_group(uint32_t index) {
  using enum ValueKind;
  constexpr ValueKind kKinds[] = {kInt, kLong, kFloat, kDouble, kReference, kByte, kChar, kShort};
  return kKinds[index];
}

constexpr uint32_t distance(Opcode first, Opcode opcode) { return raw(opcode) - raw(first); }

constexpr ValueKind returned_kind(Opcode opcode) {
  return opcode == Opcode::kReturn ? ValueKind::kVoid
                                   : kind_in_group(distance(Opcode::kIreturn, opcode));
}

// The bits of ResolvedCall::permits and, given the method's write permit, of ResolvedField's.
constexpr uint8_t call_permit(Opcode opcode) {
  switch (opcode) {
    case Opcode::kInvokevirtual: return ResolvedCall::kVirtual;
    case Opcode::kInvokespecial: return ResolvedCall::kSpecial;
    case Opcode::kInvokestatic: return ResolvedCall::kStatic;
    default: return ResolvedCall::kInterface;
  }
}
constexpr bool is_static_access(Opcode opcode) {
  return opcode == Opcode::kGetstatic || opcode == Opcode::kPutstatic;
}
constexpr bool is_field_read(Opcode opcode) {
  return opcode == Opcode::kGetstatic || opcode == Opcode::kGetfield;
}
constexpr uint8_t field_permit(Opcode opcode, uint8_t write_permit) {
  const uint8_t permit = is_field_read(opcode) ? ResolvedField::kRead : write_permit;
  return is_static_access(opcode) ? permit << ResolvedField::kStaticShift : permit;
}

}  // namespace bromo::baseline
