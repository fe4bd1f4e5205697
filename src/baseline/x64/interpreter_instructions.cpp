// The interpreter's templates for the instructions that have operands, other than calls.
#include "baseline/interpreted_switch.h"
#include "baseline/x64/interpreter.h"
#include "linker/tables/well_known.h"
#include "runtime/entry_points.h"

namespace bromo::x64 {

using classfile::Tag;
using enum Condition;
using enum Size;
using enum ValueKind;

// --- Locals and constants

bool Interpreter::emit_local_access(Opcode opcode) {
  if (is_between(opcode, Opcode::kIload, Opcode::kAload)) {
    const ValueKind kind = kind_in_group(distance(Opcode::kIload, opcode));
    const Register value = stack_.temporary();
    mov(size_of(kind), value, local_operand());
    stack_.push(kind, value);
  } else if (is_between(opcode, Opcode::kIstore, Opcode::kAstore)) {
    stack_.pop_to(kind_in_group(distance(Opcode::kIstore, opcode)), local_operand());
  } else if (opcode == Opcode::kIinc) {
    load_operand(rax, is_wide_ ? 4 : 2, is_wide_ ? k16 : k8, true);
    increment(local_operand(), rax);
  } else if (opcode == Opcode::kRet) {
    poll_in_loop();  // The return may lead backwards.
    mov(k32, kPosition, local_operand());
    add(k32, kPosition, BROMO_OWN_METHOD(bytecode));
    length_ = 0;
  } else {
    return false;
  }
  finish();
  return true;
}

void Interpreter::emit_wide() {
  using enum Opcode;
  is_wide_ = true;
  for (const Opcode opcode : {kIinc, kIload, kLload, kFload, kDload, kAload, kIstore, kLstore,
                              kFstore, kDstore, kAstore, kRet}) {
    Label other;
    cmp(k8, Memory::linked(kPosition, 1), raw(opcode));
    jcc(kNotEqual, other, Distance::kShort);
    length_ = opcode == kIinc ? 6 : 4;
    emit_local_access(opcode);
    bind(other);
  }
  ud2();
  is_wide_ = false;
}

// Leaves the class's version in kTypeRegister.
void Interpreter::load_pool_tag(Register tag, Register index) {
  load_operand(index, 1, opcode_ == Opcode::kLdc ? k8 : k16, false);
  mov(k32, kTypeRegister, BROMO_OWN_METHOD(version));
  mov(k32, tag, BROMO_LINKED(kTypeRegister, ClassVersion, pool_tags));
  movzx(tag, k8, linked_element(tag, index, Scale::k1, tag));
}

void Interpreter::emit_ldc() {
  const Register value = stack_.temporary();
  const Register tag = stack_.temporary();
  const Register word = stack_.temporary();
  Label& slow = calling(runtime::load_constant_operand, value);
  Label not_number;
  Label not_class;
  Label loaded;
  load_pool_tag(tag, word);
  cmp(k32, tag, raw(Tag::kFloat));
  jcc(kAbove, not_number, Distance::kShort);
  mov(k32, value, BROMO_LINKED(kTypeRegister, ClassVersion, pool_words));
  mov(k32, value, linked_element(value, word, Scale::k4, value));
  jmp(loaded);

  bind(not_number);
  mov(k32, kScratch, BROMO_OWN_METHOD(resolved));
  mov(k32, word, linked_element(kScratch, word, Scale::k4, word));
  test(k32, word, word);
  jcc(kZero, slow);
  cmp(k32, tag, raw(Tag::kClass));
  jcc(kNotEqual, not_class, Distance::kShort);
  load_mirror(value, word);
  jmp(loaded);

  bind(not_class);
  cmp(k32, tag, raw(Tag::kDynamic));
  jcc(kEqual, slow);
  load_constants(value);
  load_reference(value, element_address(value, word, kReference, kScratch));
  bind(loaded);
  resume();
  stack_.push(kInt, value);
  finish();
}

void Interpreter::emit_ldc2() {
  const Register value = stack_.temporary();
  const Register tag = stack_.temporary();
  load_pool_tag(tag, value);
  cmp(k32, tag, raw(Tag::kDynamic));
  jcc(kEqual, calling(runtime::load_constant_operand, value));
  mov(k32, kScratch, BROMO_LINKED(kTypeRegister, ClassVersion, pool_words));
  mov(k64, value, linked_element(kScratch, value, Scale::k4, value));
  rol(k64, value, 32);  // The high word comes first.
  resume();
  stack_.push(kLong, value);
  finish();
}

// --- Control

void Interpreter::take_branch(Size offset_size) {
  load_operand(rax, 1, offset_size, true);
  add(k32, kPosition, rax);
  test(k32, rax, rax);
  jcc(kLessEqual, back_edge_);
  dispatch(0);
}

void Interpreter::emit_conditional_branch() {
  Label taken;
  const Condition condition = compare_for_branch(opcode_);
  commit_stack();
  jcc(condition, taken, Distance::kShort);
  count_branch(false);
  dispatch(length_);
  bind(taken);
  count_branch(true);
  take_branch(k16);
}

void Interpreter::emit_subroutine_call() {
  lea(k32, rax, Memory{kPosition, static_cast<int32_t>(length_)});
  sub(k32, rax, BROMO_OWN_METHOD(bytecode));
  push(rax);
  take_branch(opcode_ == Opcode::kJsr ? k16 : k32);
}

void Interpreter::emit_switch() {
  mov(k32, rdi, kOwnMethodRegister);
  mov(k32, rsi, kPosition);
  pop(rdx);
  call_leaf(baseline::take_switch);
  cmp(k32, rax, kPosition);
  mov(k32, kPosition, rax);
  jcc(kBelowEqual, back_edge_);
  dispatch(0);
}

void Interpreter::emit_return() {
  Label unlocked;
  Label has_locks;
  cmp(k32, BROMO_FRAME(lock_mark), -1);
  jcc(kNotEqual, has_locks, Distance::kShort);
  bind(unlocked);
  return_value(returned_kind(opcode_), [&] {
    // With the kind's mask and sign bit: ((value & mask) ^ sign) - sign.
    movzx(rcx, k8, BROMO_OWN_METHOD(result_kind));
    const Memory mask = Memory::table(narrowing_table_, rcx, Scale::k8);
    and_(k32, kResultRegister, mask);
    xor_(k32, kResultRegister, mask.plus(4));
    sub(k32, kResultRegister, mask.plus(4));
  });
  bind(has_locks);
  release_locks();
  jmp(unlocked);
}

// --- Fields

void Interpreter::emit_field_access() {
  const bool is_static = is_static_access(opcode_);
  const Memory permits = BROMO_LINKED(kEntry, ResolvedField, permits);
  Label& slow = calling(runtime::resolve_field_operand, kEntry);
  load_resolved_word();
  jcc(kZero, slow);
  if (is_field_read(opcode_)) {
    test(k8, permits, field_permit(opcode_, 0));
  } else {
    movzx(kScratch, k8, BROMO_OWN_METHOD(field_write_permit));
    if (is_static) shl(k32, kScratch, ResolvedField::kStaticShift);
    test(k8, permits, kScratch);
  }
  jcc(kZero, slow);
  resume();

  // The commonest first.
  for (const ValueKind kind :
       {kReference, kInt, kBoolean, kLong, kByte, kChar, kDouble, kFloat, kShort}) {
    Label other;
    cmp(k8, BROMO_LINKED(kEntry, ResolvedField, kind), raw(kind));
    jcc(kNotEqual, other);
    stack_.reserve(kEntry);
    if (is_field_read(opcode_)) {
      get_field(kind, is_static, nullptr);
    } else {
      put_field(kind, is_static, nullptr);
    }
    finish();
    bind(other);
  }
  ud2();
}

// --- Classes and allocation

void Interpreter::resolve_class() {
  load_resolved_word();
  jcc(kZero, calling(runtime::resolve_class_operand, kEntry));
  resume();
}

void Interpreter::emit_new() {
  stack_.reserve(kEntry);
  allocate_object(0, [&](Register result) {
    Label& slow = calling(runtime::allocate_operand, result);
    load_resolved_word();
    jcc(kZero, slow);
    cmp(k8, BROMO_LINKED(kEntry, Class, state), raw(ClassState::kInitialized));
    jcc(kNotEqual, slow);
    test(k16, BROMO_LINKED(kEntry, Class, access),
         AccessFlags::kAbstract | AccessFlags::kInterface);
    jcc(kNotZero, slow);
    allocate_instance(result, kEntry, slow);
  });
}

void Interpreter::emit_new_primitive_array() {
  stack_.reserve(kEntry);
  const Register length = stack_.temporary();
  allocate_object(1, [&](Register result) {
    Label& slow = calling(runtime::allocate_operand, result);
    stack_.copy_to(length, kInt);
    load_operand(kRecordRegister, 1, k8, false);
    mov(k64, kEntry, Immediate::runtime_function(linker::well_known.primitives));
    mov(k32, kEntry, Memory{kEntry, kRecordRegister, Scale::k4});
    mov(k32, kEntry, BROMO_LINKED(kEntry, Class, array_class));
    // The low two bits of a primitive kind are the log2 of its size.
    and_(k32, kRecordRegister, 3);
    Label allocated;
    for (const ValueKind kind : {kByte, kInt, kChar, kLong}) {
      Label other;
      cmp(k32, kRecordRegister, size_log2(kind));
      jcc(kNotEqual, other, Distance::kShort);
      allocate_array(result, kEntry, kind, length, slow);
      jmp(allocated);
      bind(other);
    }
    bind(allocated);
  });
}

void Interpreter::emit_new_reference_array() {
  stack_.reserve(kEntry);
  const Register length = stack_.temporary();
  allocate_object(1, [&](Register result) {
    Label& slow = calling(runtime::allocate_operand, result);
    stack_.copy_to(length, kInt);
    load_resolved_word();
    jcc(kZero, slow);
    mov(k32, kEntry, BROMO_LINKED(kEntry, Class, array_class));
    test(k32, kEntry, kEntry);
    jcc(kZero, slow);
    allocate_array(result, kEntry, kReference, length, slow);
  });
}

void Interpreter::emit_new_multi_array() {
  store_position();
  call_runtime(runtime::allocate_operand);
  load_operand(rcx, 3, k8, false);
  lea(k64, rsp, Memory{rsp, rcx, Scale::k8});
  push(kScratch);
}

// --- Any instruction

void Interpreter::emit_template(Opcode opcode) {
  using enum Opcode;
  opcode_ = opcode;
  length_ = info(opcode).length;
  start_template();
  if (emit_local_access(opcode)) return;
  if (is_return(opcode)) return emit_return();
  if (is_field_access(opcode)) return emit_field_access();
  if (is_invoke(opcode)) return emit_invoke();
  if (is_branch(opcode) && falls_through(opcode)) return emit_conditional_branch();

  const auto resolve = [&] { resolve_class(); };
  switch (opcode) {
    case kBipush:
    case kSipush:
      load_operand(rax, 1, opcode == kBipush ? k8 : k16, true);
      push(rax);
      break;
    case kLdc:
    case kLdcW: return emit_ldc();
    case kLdc2W: return emit_ldc2();
    case kGoto: return take_branch(k16);
    case kGotoW: return take_branch(k32);
    case kJsr:
    case kJsrW: return emit_subroutine_call();
    case kTableswitch:
    case kLookupswitch: return emit_switch();
    case kWide: return emit_wide();
    case kNew: emit_new(); break;
    case kNewarray: emit_new_primitive_array(); break;
    case kAnewarray: emit_new_reference_array(); break;
    case kMultianewarray: emit_new_multi_array(); break;
    case kCheckcast:
      stack_.reserve(kEntry);
      check_cast(nullptr, resolve);
      break;
    case kInstanceof:
      stack_.reserve(kEntry);
      instance_of(nullptr, resolve);
      break;
    default: BROMO_CHECK(emit_plain(opcode));
  }
  finish();
}

}  // namespace bromo::x64
