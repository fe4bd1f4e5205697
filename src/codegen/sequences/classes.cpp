// Classes in headers, subtype checks and method selection.
#include "codegen/sequences/java_masm.h"
#include "layout/metadata/class_flags.h"

namespace bromo::codegen {

using enum Predicate;
using enum Size;

namespace {

constexpr int32_t kSecondaryBytes = sizeof(SecondarySuper);

Immediate hash_of(const Class& type) {
  return {type.secondary_hash, RelocationKind::kSecondaryHash};
}

}  // namespace

void JavaMasm::store_header(Register address, Register type) {
  add(k32, kScratch, type, -static_cast<int32_t>(kClassSpaceOffset));
  shift(ShiftKind::kLeft, k32, kScratch, kScratch, Header::ClassBits::kShift - kClassGranuleShift);
  store(k32, Memory{address}, kScratch);
}

void JavaMasm::load_class_id(Register to, Register object) {
  header_load_offset_ = load(k32, to, field_address(object, 0U, to));
  shift(ShiftKind::kRight, k32, to, to, Header::ClassBits::kShift);
}

void JavaMasm::class_from_id(Register id_then_class) {
  shift(ShiftKind::kLeft, k32, id_then_class, id_then_class, kClassGranuleShift);
  add(k32, id_then_class, id_then_class, kClassSpaceOffset);
}

void JavaMasm::load_class(Register to, Register object) {
  load_class_id(to, object);
  class_from_id(to);
}

void JavaMasm::load_mirror(Register to, Register type) {
  load(k32, to, BROMO_LINKED(type, Class, mirror));
}

void JavaMasm::load_mirror(Register to, const Class& type) {
  load(k32, to, Memory::absolute(address_of(&type.mirror)));
}

void JavaMasm::branch_on_class(Predicate predicate, Register object, const Class& type,
                               Label& target) {
  load_class_id(kScratch, object);
  branch(predicate, k32, kScratch, Immediate::class_id(raw(type.id())), target);
}

void JavaMasm::branch_on_finalizer(bool expected, Register type, Label& target, Distance distance) {
  const ClassFlag flag = has_finalizer_flag();
  branch(expected ? kAnySet : kAllClear, k8, Memory::linked(type, flag.offset), flag.mask, target,
         distance);
}

void JavaMasm::find_secondary(Register subtype, const Source& hash, const Source& type,
                              Label& failure) {
  move(k32, kScratch, hash);
  bit_and(k32, kScratch, kScratch, BROMO_LINKED(subtype, Class, secondary_mask));
  add(k32, kScratch, kScratch, BROMO_LINKED(subtype, Class, secondary_supers));
  Label probe;
  bind(probe);
  branch_if_zero(k32, Memory::linked(kScratch), failure);
  add(k32, kScratch, kScratch, kSecondaryBytes);
  branch(kNotEqual, k32, Memory::linked(kScratch, -kSecondaryBytes), type, probe, Distance::kShort);
}

void JavaMasm::check_subtype(Register subtype, const Class& type, Label& failure) {
  if (!type.is_primary()) {
    return find_secondary(subtype, hash_of(type), Immediate::metadata(&type), failure);
  }
  const int32_t entry = type.depth * int32_t{sizeof(Link<Class>)};
  branch(kNotEqual, k32, BROMO_LINKED(subtype, Class, display).plus(entry),
         Immediate::metadata(&type), failure);
}

void JavaMasm::check_subtype(Register subtype, Register type, Label& failure) {
  // A secondary type's depth leads just past the display, to a link that is never a class.
  static_assert(offsetof(Class, display) == 0 &&
                offsetof(Class, secondary_supers) == kDisplaySize * sizeof(Link<Class>));
  Label success;
  const Memory depth = BROMO_LINKED(type, Class, depth);
  load(k8, kScratch, depth);
  branch(kEqual, k32, type, linked_element(subtype, kScratch, Scale::k4, kScratch), success,
         Distance::kShort);
  branch(kNotEqual, k8, depth, kDisplaySize, failure);
  find_secondary(subtype, BROMO_LINKED(type, Class, secondary_hash), type, failure);
  bind(success);
}

void JavaMasm::load_virtual_method(Register to, Register type, uint32_t vtable_index) {
  const bool is_near = Class::is_near_slot(vtable_index);
  if (!is_near) load(k32, to, BROMO_LINKED(type, Class, far_vtable));
  load(k32, to, Memory::linked(is_near ? type : to, Class::slot_offset(vtable_index)));
}

void JavaMasm::load_interface_method(Register to, Register type, const Class& interface,
                                     uint32_t itable_index, Label& not_implemented) {
  find_secondary(type, hash_of(interface), Immediate::metadata(&interface), not_implemented);
  load(k32, to, BROMO_LINKED(kScratch, SecondarySuper, methods).plus(-kSecondaryBytes));
  load(k32, to, Memory::linked(to, static_cast<int32_t>(itable_index * sizeof(Link<Method>))));
}

void JavaMasm::select_virtual_method(Register method, Register type) {
  load(k16, method, BROMO_LINKED(method, Method, dispatch_index));
  // Both parts of the vtable are addressed from where the near one ends.
  constexpr int32_t kNearBytes = kNearVtableLength * sizeof(Link<Method>);
  add(k32, kScratch, type, int32_t{sizeof(Class)} + kNearBytes);
  move_if(kAboveEqual, k32, method, kNearVtableLength, k32, kScratch,
          BROMO_LINKED(type, Class, far_vtable));
  load(k32, method, linked_element(kScratch, method, Scale::k4, method).plus(-kNearBytes));
}

void JavaMasm::select_interface_method(Register method, Register type, Register temp,
                                       Label& not_implemented) {
  load(k32, temp, BROMO_LINKED(method, Method, holder));
  find_secondary(type, BROMO_LINKED(temp, Class, secondary_hash), temp, not_implemented);
  load(k32, temp, BROMO_LINKED(kScratch, SecondarySuper, methods).plus(-kSecondaryBytes));
  load(k16, method, BROMO_LINKED(method, Method, dispatch_index));
  load(k32, method, linked_element(temp, method, Scale::k4, method));
}

}  // namespace bromo::codegen
