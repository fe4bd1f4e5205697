// The templates that touch objects: arrays, fields, type tests, allocation and monitors.
#include "baseline/x64/templates.h"
#include "layout/objects/pinned_fields.h"
#include "runtime/entry_points.h"

namespace bromo::x64 {

using enum Condition;
using enum Size;
using enum ValueKind;

namespace {

Memory address_of_field(MacroAssembler& masm, Register holder, const ResolvedField* field) {
  return field != nullptr ? masm.field_address(holder, field->offset)
                          : masm.field_address(holder, kRecordRegister);
}

bool may_be_referent(const ResolvedField* field) {
  return field == nullptr || (field->holder->kind == ClassKind::kReference &&
                              field->offset == kReferenceReferentOffset);
}

bool is_zero_or_one(const VirtualStack::Value& value) {
  return value.in == VirtualStack::Value::In::kConstant && (value.bits & ~1) == 0;
}

}  // namespace

void Templates::check_null(uint32_t above, Register object) {
  if (stack_.is_not_null(above)) return;
  test(k32, object, object);
  jcc(kZero, add_call(Call::Kind::kNullPointer, 0, 0, Immediate{0}, Immediate{0}).entry);
  stack_.set_not_null(above);
}

void Templates::load_and_profile_class(Register object) {
  load_class_id(kTypeRegister, object);
  with_profile([&](Memory record) {
    if (record.base != kRecordRegister)
      mov(k32, kRecordRegister, Immediate::metadata(record.displacement));
    Label found;
    cmp(k32, BROMO_LINKED(kRecordRegister, TypeProfile::Row, id), kTypeRegister);
    jcc(kEqual, found, Distance::kShort);
    call(template_stubs.find_type_row);
    bind(found);
    inc(k32, BROMO_LINKED(kRecordRegister, TypeProfile::Row, count));
  });
  class_from_id(kTypeRegister);
}

void Templates::load_and_push(ValueKind kind, Register to, Memory address) {
  if (kind == kReference) {
    load_reference(to, address);
  } else {
    load_value(kind, to, address);
  }
  stack_.push(stack_kind(kind), to);
}

void Templates::store_value(ValueKind kind, Memory address, Source value) {
  if (kind == kReference) {
    store_reference(address, value);
  } else if (value.is_immediate() && size_of(kind) < k32) {
    mov(size_of(kind), address, value.immediate().value & (size_of(kind) == k8 ? 0xff : 0xffff));
  } else {
    move(size_of(kind), address, value);
  }
}

// --- Arrays

void Templates::array_length() {
  const Register array = stack_.load(kReference);
  check_null(0, array);
  stack_.drop(1);
  load_and_push(kInt, array, length_address(array));
}

// `above` is about the index.
Templates::Element Templates::check_element(uint32_t above) {
  const Register index = stack_.load(kInt, above);
  const Register array = stack_.load(kReference, above + 1);
  check_null(above + 1, array);
  cmp(k32, index, length_address(array));
  jcc(kAboveEqual, add_call(Call::Kind::kOutOfBounds, 0, 0, index, array).entry);
  return {array, index};
}

void Templates::load_element(ValueKind kind) {
  const auto [array, index] = check_element(0);
  stack_.drop(2);
  load_and_push(kind, array, element_address(array, index, kind, kScratch));
}

void Templates::check_array_store(Register array, Register value) {
  Label storable;
  load_and_profile_class(array);
  test(k32, value, value);
  jcc(kZero, storable);
  mov(k32, kTypeRegister, BROMO_LINKED(kTypeRegister, Class, component));
  load_class(kRecordRegister, value);
  check_subtype(kRecordRegister, kTypeRegister, throwing(runtime::throw_array_store, value));
  bind(storable);
}

void Templates::mask_if_boolean_array(Register array, Register value) {
  Label is_byte_array;
  load_class(kTypeRegister, array);
  cmp(k8, BROMO_LINKED(kTypeRegister, Class, element_kind), raw(kBoolean));
  jcc(kNotEqual, is_byte_array, Distance::kShort);
  and_(k32, value, 1);
  bind(is_byte_array);
}

void Templates::store_element(ValueKind kind) {
  const ValueKind value_kind = stack_kind(kind);
  const bool may_need_mask = kind == kByte && !is_zero_or_one(stack_.peek(kInt));
  const Source value = may_need_mask ? stack_.load(kInt) : stack_.storable(value_kind);
  const auto [array, index] = check_element(slot_count(kind));
  if (may_need_mask) mask_if_boolean_array(array, value.operand().reg());
  if (kind == kReference && value.is_register()) check_array_store(array, value.operand().reg());
  stack_.drop(2 + slot_count(kind));
  store_value(kind, element_address(array, index, kind, kScratch), value);
}

// --- Fields

// For an entry in a register, it also puts the offset in the record register.
Register Templates::load_field_holder(bool is_static, const ResolvedField* field, uint32_t above) {
  if (field == nullptr) {
    mov(k32, kRecordRegister, BROMO_LINKED(kEntryRegister, ResolvedField, offset));
  }
  if (!is_static) {
    const Register object = stack_.load(kReference, above);
    check_null(above, object);
    return object;
  }
  const Register mirror = stack_.temporary();
  if (field != nullptr) {
    load_mirror(mirror, *field->holder);
  } else {
    mov(k32, mirror, BROMO_LINKED(kEntryRegister, ResolvedField, holder));
    load_mirror(mirror, mirror);
  }
  return mirror;
}

void Templates::get_field(ValueKind kind, bool is_static, const ResolvedField* field) {
  const Register holder = load_field_holder(is_static, field, 0);
  if (!is_static) stack_.drop(1);
  load_and_push(kind, holder, address_of_field(*this, holder, field));
  if (kind == kReference && !is_static && may_be_referent(field)) keep_alive(holder);
}

void Templates::put_field(ValueKind kind, bool is_static, const ResolvedField* field) {
  const bool needs_mask = kind == kBoolean && !is_zero_or_one(stack_.peek(kInt));
  const Source value = needs_mask ? stack_.load(kInt) : stack_.storable(stack_kind(kind));
  const Register holder = load_field_holder(is_static, field, slot_count(kind));
  stack_.drop(slot_count(kind) + (is_static ? 0 : 1));
  if (needs_mask) and_(k32, value.operand().reg(), 1);
  store_value(kind, address_of_field(*this, holder, field), value);

  Label done;
  if (field == nullptr) {
    cmp(k8, BROMO_LINKED(kEntryRegister, ResolvedField, is_volatile), 0);
    jcc(kEqual, done, Distance::kShort);
  }
  if (field == nullptr || field->is_volatile) store_load_fence();
  bind(done);
}

// --- Type tests

// Falls through if the object on top of the stack is an instance.
void Templates::test_type(const Class* type, FunctionRef<void()> resolve, Register object,
                          Label& is_null, FunctionRef<Label&()> failure) {
  if (!stack_.is_not_null(0)) {
    Label not_null;
    test(k32, object, object);
    jcc(kNotZero, not_null, Distance::kShort);
    with_profile([&](Memory record) { mov(k8, record.plus(offsetof(TypeProfile, saw_null)), 1); });
    jmp(is_null);
    bind(not_null);
  }
  if (type == nullptr) {
    resolve();
    mov(k32, object, stack_.home(stack_.depth() - 1));  // It may have moved.
  }
  load_and_profile_class(object);
  if (type != nullptr) {
    check_subtype(kTypeRegister, *type, failure());
  } else {
    check_subtype(kTypeRegister, kEntryRegister, failure());
  }
}

void Templates::check_cast(const Class* type, FunctionRef<void()> resolve) {
  const Register object = stack_.load(kReference);
  const Source expected = type != nullptr ? Source{Immediate::metadata(type)} : kEntryRegister;
  Label done;
  test_type(type, resolve, object, done,
            [&]() -> Label& { return throwing(runtime::throw_class_cast, object, expected); });
  bind(done);
}

void Templates::instance_of(const Class* type, FunctionRef<void()> resolve) {
  const Register object = stack_.load(kReference);
  const Register result = stack_.temporary();
  Label done;
  xor_(k32, result, result);
  test_type(type, resolve, object, done, [&]() -> Label& { return done; });
  inc(k32, result);
  bind(done);
  stack_.drop(1);
  stack_.push(kInt, result);
}

// --- Allocation

void Templates::allocate_object(uint32_t operands, FunctionRef<void(Register)> allocate) {
  stack_.flush();
  const Register result = stack_.temporary();
  allocate(result);
  resume();
  stack_.drop(operands);
  stack_.push(kReference, result);
  stack_.set_not_null(0);
}

// The receiver is dead in the bytecode, so it is registered before anything else can move it.
void Templates::construct_object() {
  constexpr Register kReceiver = kArgumentRegisters[0];
  Label has_finalizer;
  mov(k32, kReceiver, kReceiver);
  load_class(rax, kReceiver);
  test_has_finalizer(rax);
  jcc(kNotZero, has_finalizer, Distance::kShort);
  ret();
  bind(has_finalizer);
  jump_to_runtime(runtime::register_finalizer, {kReceiver});
}

// --- Exceptions and monitors

void Templates::throw_top() {
  stack_.flush();
  stack_.copy_to(kResultRegister, kReference);
  store_position();
  call(stubs.throw_exception);
  int3();
}

void Templates::monitor_operation(bool is_enter) {
  stack_.flush();
  stack_.reserve(rax);
  const Register object = stack_.load(kReference);
  check_null(0, object);
  if (is_enter) {
    Label marked;
    cmp(k32, BROMO_FRAME(lock_mark), -1);
    jcc(kNotEqual, marked, Distance::kShort);
    set_lock_mark();
    bind(marked);
    lock_object(object, calling(runtime::monitor_enter, kNoRegister, object));
  } else {
    unlock_object(object, calling(runtime::monitor_exit, kNoRegister, object));
  }
  resume();
  stack_.drop(1);
}

}  // namespace bromo::x64
