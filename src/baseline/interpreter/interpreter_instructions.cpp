// The interpreter's templates for the instructions that have operands, other than calls.
#include "baseline/interpreter/interpreted_switch.h"
#include "baseline/interpreter/interpreter.h"
#include "linker/tables/well_known.h"
#include "runtime/entry_points.h"

namespace bromo::baseline {

using classfile::Tag;
using enum Predicate;
using enum Size;
using enum ValueKind;

// --- Locals and constants

bool Interpreter::emit_local_access(Opcode opcode) {
  if (is_between(opcode, Opcode::kIload, Opcode::kAload)) {
    const ValueKind kind = kind_in_group(distance(Opcode::kIload, opcode));
    const Register value = stack_.temporary();
    load(size_of(kind), value, local_operand());
    stack_.push(kind, value);
  } else if (is_between(opcode, Opcode::kIstore, Opcode::kAstore)) {
    stack_.pop_to(kind_in_group(distance(Opcode::kIstore, opcode)), local_operand());
  } else if (opcode == Opcode::kIinc) {
    load_operand(kOperand, is_wide_ ? 4 : 2, is_wide_ ? k16 : k8, true);
    update(BinaryOp::kAdd, k32, local_operand(), kOperand);
  } else if (opcode == Opcode::kRet) {
    poll_in_loop();  // The return may lead backwards.
    load(k32, kPosition, local_operand());
    add(k32, kPosition, kPosition, BROMO_OWN_METHOD(bytecode));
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
    branch(kNotEqual, k8, Memory::linked(kPosition, 1), raw(opcode), other, Distance::kShort);
    length_ = opcode == kIinc ? 6 : 4;
    emit_local_access(opcode);
    bind(other);
  }
  trap();
  is_wide_ = false;
}

// Leaves the class's version in kTypeRegister.
void Interpreter::load_pool_tag(Register tag, Register index) {
  load_operand(index, 1, opcode_ == Opcode::kLdc ? k8 : k16, false);
  load(k32, kTypeRegister, BROMO_OWN_METHOD(version));
  load(k32, tag, BROMO_LINKED(kTypeRegister, ClassVersion, pool_tags));
  load(k8, tag, linked_element(tag, index, Scale::k1, tag));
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
  branch(kAbove, k32, tag, raw(Tag::kFloat), not_number, Distance::kShort);
  load(k32, value, BROMO_LINKED(kTypeRegister, ClassVersion, pool_words));
  load(k32, value, linked_element(value, word, Scale::k4, value));
  jump(loaded);

  bind(not_number);
  load(k32, kScratch, BROMO_OWN_METHOD(resolved));
  load(k32, word, linked_element(kScratch, word, Scale::k4, word), MemoryOrder::kAcquire);
  branch_if_zero(k32, word, slow);
  branch(kNotEqual, k32, tag, raw(Tag::kClass), not_class, Distance::kShort);
  load_mirror(value, word);
  jump(loaded);

  bind(not_class);
  branch(kEqual, k32, tag, raw(Tag::kDynamic), slow);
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
  branch(kEqual, k32, tag, raw(Tag::kDynamic), calling(runtime::load_constant_operand, value));
  load(k32, kScratch, BROMO_LINKED(kTypeRegister, ClassVersion, pool_words));
  load(k64, value, linked_element(kScratch, value, Scale::k4, value));
  shift(ShiftKind::kRotateLeft, k64, value, value, 32);  // The high word comes first.
  resume();
  stack_.push(kLong, value);
  finish();
}

// --- Control

void Interpreter::take_branch(Size offset_size) {
  load_operand(kOperand, 1, offset_size, true);
  add(k32, kPosition, kPosition, kOperand);
  branch(kLessEqual, k32, kOperand, 0, back_edge_);
  dispatch(0);
}

void Interpreter::emit_conditional_branch() {
  Label taken;
  // The operands are compared once their slots are off the stack.
  for (uint32_t above = 0; above < info(opcode_).pops; ++above) {
    stack_.load(compared_kind(opcode_), above);
  }
  const Comparison operands = pop_operands_of(opcode_);
  commit_stack();
  branch_on(predicate_of(opcode_), operands, taken, Distance::kShort);
  count_branch(false);
  dispatch(length_);
  bind(taken);
  count_branch(true);
  take_branch(k16);
}

void Interpreter::emit_subroutine_call() {
  add(k32, kOperand, kPosition, length_);
  subtract(k32, kOperand, kOperand, BROMO_OWN_METHOD(bytecode));
  push(kOperand);
  take_branch(opcode_ == Opcode::kJsr ? k16 : k32);
}

void Interpreter::emit_switch() {
  move(k32, kCArgumentRegisters[0], kOwnMethodRegister);
  move(k32, kCArgumentRegisters[1], kPosition);
  pop(kCArgumentRegisters[2]);
  call_leaf(take_switch);
  move(k32, kScratch, kPosition);
  move(k32, kPosition, kCResultRegister);
  branch(kBelowEqual, k32, kPosition, kScratch, back_edge_);
  dispatch(0);
}

void Interpreter::emit_return() {
  Label unlocked;
  Label has_locks;
  // The method may be a constructor, whose final fields are set before its object is shared.
  if (opcode_ == Opcode::kReturn) fence(Fence::kStoreStore);
  branch(kNotEqual, k32, BROMO_FRAME(lock_mark), TemplateFrame::kNoLocks, has_locks,
         Distance::kShort);
  bind(unlocked);
  return_value(returned_kind(opcode_), [&] {
    // With the kind's mask and sign bit: ((value & mask) ^ sign) - sign.
    load(k8, kCount, BROMO_OWN_METHOD(result_kind));
    const Memory mask = Memory::table(narrowing_table_, kCount, Scale::k8);
    bit_and(k32, kResultRegister, kResultRegister, mask);
    binary(BinaryOp::kXor, k32, kResultRegister, kResultRegister, mask.plus(4));
    subtract(k32, kResultRegister, kResultRegister, mask.plus(4));
  });
  bind(has_locks);
  release_locks();
  jump(unlocked);
}

// --- Fields

void Interpreter::emit_field_access() {
  const bool is_static = is_static_access(opcode_);
  const Memory permits = BROMO_LINKED(kEntry, ResolvedField, permits);
  Label& slow = calling(runtime::resolve_field_operand, kEntry);
  load_resolved_word(slow);
  if (is_field_read(opcode_)) {
    branch(kAllClear, k8, permits, field_permit(opcode_, 0), slow);
  } else {
    load(k8, kScratch, BROMO_OWN_METHOD(field_write_permit));
    if (is_static) shift(ShiftKind::kLeft, k32, kScratch, kScratch, ResolvedField::kStaticShift);
    branch(kAllClear, k8, permits, kScratch, slow);
  }
  fence(Fence::kAcquire);  // A permit vouches for the entry, and for the state of its class.
  resume();

  // The commonest first.
  for (const ValueKind kind :
       {kReference, kInt, kBoolean, kLong, kByte, kChar, kDouble, kFloat, kShort}) {
    Label other;
    branch(kNotEqual, k8, BROMO_LINKED(kEntry, ResolvedField, kind), raw(kind), other);
    stack_.reserve(kEntry);
    if (is_field_read(opcode_)) {
      get_field(kind, is_static, nullptr);
    } else {
      put_field(kind, is_static, nullptr);
    }
    finish();
    bind(other);
  }
  trap();
}

// --- Classes and allocation

void Interpreter::resolve_class() {
  load_resolved_word(calling(runtime::resolve_class_operand, kEntry));
  resume();
}

void Interpreter::emit_new() {
  stack_.reserve(kEntry);
  allocate_object(0, [&](Register result) {
    Label& slow = calling(runtime::allocate_operand, result);
    load_resolved_word(slow);
    branch(kNotEqual, k8, BROMO_LINKED(kEntry, Class, state), raw(ClassState::kInitialized), slow);
    fence(Fence::kAcquire);  // What the class's initialiser wrote comes with that state.
    branch(kAnySet, k16, BROMO_LINKED(kEntry, Class, access),
           AccessFlags::kAbstract | AccessFlags::kInterface, slow);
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
    move(k64, kEntry, Immediate::runtime_function(linker::well_known.primitives));
    load(k32, kEntry, Memory{kEntry, kRecordRegister, Scale::k4});
    load(k32, kEntry, BROMO_LINKED(kEntry, Class, array_class));
    // The low two bits of a primitive kind are the log2 of its size.
    bit_and(k32, kRecordRegister, kRecordRegister, 3);
    Label allocated;
    for (const ValueKind kind : {kByte, kInt, kChar, kLong}) {
      Label other;
      branch(kNotEqual, k32, kRecordRegister, size_log2(kind), other, Distance::kShort);
      allocate_array(result, kEntry, kind, length, slow);
      jump(allocated);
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
    load_resolved_word(slow);
    load(k32, kEntry, BROMO_LINKED(kEntry, Class, array_class), MemoryOrder::kAcquire);
    branch_if_zero(k32, kEntry, slow);
    allocate_array(result, kEntry, kReference, length, slow);
  });
}

void Interpreter::emit_new_multi_array() {
  store_position();
  call_runtime(runtime::allocate_operand);
  load_operand(kCount, 3, k8, false);
  set_stack_pointer(Memory{kStackPointer, kCount, Scale::k8});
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
      load_operand(kOperand, 1, opcode == kBipush ? k8 : k16, true);
      push(kOperand);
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

}  // namespace bromo::baseline
