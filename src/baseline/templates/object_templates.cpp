// The templates that touch objects: arrays, fields, type tests, allocation and monitors.
#include "baseline/templates/templates.h"
#include "layout/objects/pinned_fields.h"
#include "runtime/entry_points.h"
#include "target/target_description.h"

namespace bromo::baseline {

using enum Predicate;
using enum Size;
using enum ValueKind;

namespace {

Memory address_of_field(JavaMasm& masm, Register holder, const ResolvedField* field) {
  return field != nullptr ? masm.field_address(holder, field->offset)
                          : masm.field_address(holder, kRecordRegister);
}

bool may_be_referent(const ResolvedField* field) {
  return field == nullptr || (field->holder->kind == ClassKind::kReference &&
                              field->offset == kReferenceReferentOffset);
}

// The interpreter acquires and releases for every field, which spares it a test.
bool may_be_volatile(const ResolvedField* field) { return field == nullptr || field->is_volatile; }

bool is_zero_or_one(const VirtualStack::Value& value) {
  return value.in == VirtualStack::Value::In::kConstant && (value.bits & ~1) == 0;
}

}  // namespace

void Templates::check_null(uint32_t above, Register object) {
  if (stack_.is_not_null(above)) return;
  branch_if_zero(k32, object, add_call(Call::Kind::kNullPointer, 0, 0, 0, 0).entry);
  stack_.set_not_null(above);
}

void Templates::load_and_profile_class(Register object) {
  load_class_id(kTypeRegister, object);
  with_profile([&](Memory record) {
    if (record.base != kRecordRegister) {
      move(k32, kRecordRegister, Immediate::metadata(record.displacement));
    }
    Label found;
    branch(kEqual, k32, BROMO_LINKED(kRecordRegister, TypeProfile::Row, id), kTypeRegister, found,
           Distance::kShort);
    call(template_stubs.find_type_row);
    bind(found);
    increment(k32, BROMO_LINKED(kRecordRegister, TypeProfile::Row, count));
  });
  class_from_id(kTypeRegister);
}

void Templates::load_and_push(ValueKind kind, Register to, Memory address, MemoryOrder order) {
  if (kind == kReference) {
    load_reference(to, address, order);
  } else {
    load_value(kind, to, address, order);
  }
  stack_.push(stack_kind(kind), to);
}

void Templates::store_value(ValueKind kind, Memory address, const Source& value,
                            MemoryOrder order) {
  if (kind == kReference) {
    store_reference(address, value, order);
  } else {
    store(size_of(kind), address, value, order);
  }
}

// --- Arrays

void Templates::array_length() {
  const Register array = stack_.load(kReference);
  check_null(0, array);
  stack_.drop(1);
  load_and_push(kInt, array, length_address(array));
}

// Checks for null and for the bounds. `above` slots lie above the index.
Templates::Element Templates::check_element(uint32_t above) {
  const Register index = stack_.load(kInt, above);
  const Register array = stack_.load(kReference, above + 1);
  check_null(above + 1, array);
  branch(kAboveEqual, k32, index, length_address(array),
         add_call(Call::Kind::kOutOfBounds, 0, 0, index, array).entry);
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
  branch_if_zero(k32, value, storable);
  load(k32, kTypeRegister, BROMO_LINKED(kTypeRegister, Class, component));
  load_class(kRecordRegister, value);
  check_subtype(kRecordRegister, kTypeRegister, throwing(runtime::throw_array_store, value));
  bind(storable);
}

void Templates::mask_if_boolean_array(Register array, Register value) {
  Label is_byte_array;
  load_class(kTypeRegister, array);
  branch(kNotEqual, k8, BROMO_LINKED(kTypeRegister, Class, element_kind), raw(kBoolean),
         is_byte_array, Distance::kShort);
  bit_and(k32, value, value, 1);
  bind(is_byte_array);
}

void Templates::store_element(ValueKind kind) {
  const ValueKind value_kind = stack_kind(kind);
  const bool may_need_mask = kind == kByte && !is_zero_or_one(stack_.peek(kInt));
  const Source value = may_need_mask ? stack_.load(kInt) : stack_.storable(value_kind);
  const auto [array, index] = check_element(slot_count(kind));
  if (may_need_mask) mask_if_boolean_array(array, value.reg());
  if (kind == kReference && value.is_register()) check_array_store(array, value.reg());
  stack_.drop(2 + slot_count(kind));
  store_value(kind, element_address(array, index, kind, kScratch), value);
}

// --- Fields

// Gives the object or mirror that has the field. With an entry in a register, it also puts the
// offset in the record register.
Register Templates::load_field_holder(bool is_static, const ResolvedField* field, uint32_t above) {
  if (field == nullptr) {
    load(k32, kRecordRegister, BROMO_LINKED(kEntryRegister, ResolvedField, offset));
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
    load(k32, mirror, BROMO_LINKED(kEntryRegister, ResolvedField, holder));
    load_mirror(mirror, mirror);
  }
  return mirror;
}

void Templates::get_field(ValueKind kind, bool is_static, const ResolvedField* field) {
  const Register holder = load_field_holder(is_static, field, 0);
  if (!is_static) stack_.drop(1);
  load_and_push(kind, holder, address_of_field(*this, holder, field),
                may_be_volatile(field) ? MemoryOrder::kAcquire : MemoryOrder::kPlain);
  if (kind == kReference && !is_static && may_be_referent(field)) keep_alive(holder);
}

void Templates::put_field(ValueKind kind, bool is_static, const ResolvedField* field) {
  const bool needs_mask = kind == kBoolean && !is_zero_or_one(stack_.peek(kInt));
  const Source value = needs_mask ? stack_.load(kInt) : stack_.storable(stack_kind(kind));
  const Register holder = load_field_holder(is_static, field, slot_count(kind));
  stack_.drop(slot_count(kind) + (is_static ? 0 : 1));
  if (needs_mask) bit_and(k32, value.reg(), value.reg(), 1);
  store_value(kind, address_of_field(*this, holder, field), value,
              may_be_volatile(field) ? MemoryOrder::kRelease : MemoryOrder::kPlain);

  // No later volatile load may pass a volatile store.
  if (target_description().orders_release_before_acquire) return;
  Label done;
  if (field == nullptr) {
    branch_if_zero(k8, BROMO_LINKED(kEntryRegister, ResolvedField, is_volatile), done,
                   Distance::kShort);
  }
  if (may_be_volatile(field)) fence(Fence::kFull);
  bind(done);
}

// --- Type tests

// Falls through if the object on top of the stack is an instance.
void Templates::test_type(const Class* type, FunctionRef<void()> resolve, Register object,
                          Label& is_null, FunctionRef<Label&()> failure) {
  if (!stack_.is_not_null(0)) {
    Label not_null;
    branch_if_not_zero(k32, object, not_null, Distance::kShort);
    with_profile(
        [&](Memory record) { store(k8, record.plus(offsetof(TypeProfile, saw_null)), 1); });
    jump(is_null);
    bind(not_null);
  }
  if (type == nullptr) {
    resolve();
    load(k32, object, stack_.home(stack_.depth() - 1));  // It may have moved.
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
  move(k32, result, 0);
  test_type(type, resolve, object, done, [&]() -> Label& { return done; });
  increment(k32, result);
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
  move(k32, kReceiver, kReceiver);
  load_class(kResultRegister, kReceiver);
  branch_on_finalizer(true, kResultRegister, has_finalizer, Distance::kShort);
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
  pad();
}

void Templates::monitor_operation(bool is_enter) {
  stack_.flush();
  stack_.reserve(kExpectedRegister);
  const Register object = stack_.load(kReference);
  check_null(0, object);
  if (is_enter) {
    Label marked;
    branch(kNotEqual, k32, BROMO_FRAME(lock_mark), TemplateFrame::kNoLocks, marked,
           Distance::kShort);
    set_lock_mark();
    bind(marked);
    lock_object(object, calling(runtime::monitor_enter, kNoRegister, object));
  } else {
    unlock_object(object, calling(runtime::monitor_exit, kNoRegister, object));
  }
  resume();
  stack_.drop(1);
}

}  // namespace bromo::baseline
