// Classes in headers, subtype checks and method selection.
#include "codegen/x64/macro_assembler.h"

namespace bromo::x64 {

using enum Condition;
using enum Size;

namespace {

constexpr int32_t kSecondaryBytes = sizeof(SecondarySuper);

Immediate hash_of(const Class& type) {
  return {type.secondary_hash, RelocationKind::kSecondaryHash};
}

}  // namespace

void MacroAssembler::store_header(Register address, Register type) {
  mov(k32, kScratch, type);
  sub(k32, kScratch, kClassSpaceOffset);
  shl(k32, kScratch, Header::ClassBits::kShift - kClassGranuleShift);
  mov(k32, Memory{address}, kScratch);
}

void MacroAssembler::load_class_id(Register to, Register object) {
  const Memory header = field_address(object, 0U, to);
  header_load_offset_ = offset();
  mov(k32, to, header);
  shr(k32, to, Header::ClassBits::kShift);
}

void MacroAssembler::class_from_id(Register id_then_class) {
  shl(k32, id_then_class, kClassGranuleShift);
  add(k32, id_then_class, kClassSpaceOffset);
}

void MacroAssembler::load_class(Register to, Register object) {
  load_class_id(to, object);
  class_from_id(to);
}

void MacroAssembler::load_mirror(Register to, Register type) {
  mov(k32, to, BROMO_LINKED(type, Class, mirror));
}

void MacroAssembler::load_mirror(Register to, const Class& type) {
  mov(k32, to, Memory::absolute(address_of(&type.mirror)));
}

void MacroAssembler::compare_class(Register object, const Class& type) {
  load_class_id(kScratch, object);
  cmp(k32, kScratch, Immediate::class_id(raw(type.id())));
}

void MacroAssembler::test_has_finalizer(Register type) {
  // A bit field has no offsetof.
  Class probe;
  std::memset(static_cast<void*>(&probe), 0, sizeof probe);
  probe.has_finalizer = true;
  const auto* bytes = reinterpret_cast<const uint8_t*>(&probe);
  int32_t offset = offsetof(Class, access);
  while (bytes[offset] == 0) ++offset;
  test(k8, Memory::linked(type, offset), bytes[offset]);
}

void MacroAssembler::find_secondary(Register subtype, Source hash, Source type, Label& failure) {
  move(k32, kScratch, hash);
  and_(k32, kScratch, BROMO_LINKED(subtype, Class, secondary_mask));
  add(k32, kScratch, BROMO_LINKED(subtype, Class, secondary_supers));
  Label probe;
  bind(probe);
  cmp(k32, Memory::linked(kScratch), 0);
  jcc(kEqual, failure);
  add(k32, kScratch, kSecondaryBytes);
  const Memory probed = Memory::linked(kScratch, -kSecondaryBytes);
  if (type.is_immediate()) {
    cmp(k32, probed, type.immediate());
  } else {
    cmp(k32, probed, type.operand().reg());
  }
  jcc(kNotEqual, probe);
}

void MacroAssembler::check_subtype(Register subtype, const Class& type, Label& failure) {
  if (!type.is_primary()) {
    find_secondary(subtype, hash_of(type), Immediate::metadata(&type), failure);
    return;
  }
  const int32_t entry = type.depth * int32_t{sizeof(Link<Class>)};
  cmp(k32, BROMO_LINKED(subtype, Class, display).plus(entry), Immediate::metadata(&type));
  jcc(kNotEqual, failure);
}

void MacroAssembler::check_subtype(Register subtype, Register type, Label& failure) {
  // A secondary type's depth leads just past the display, to a link that is never a class.
  static_assert(offsetof(Class, display) == 0 &&
                offsetof(Class, secondary_supers) == kDisplaySize * sizeof(Link<Class>));
  Label success;
  const Memory depth = BROMO_LINKED(type, Class, depth);
  movzx(kScratch, k8, depth);
  cmp(k32, type, linked_element(subtype, kScratch, Scale::k4, kScratch));
  jcc(kEqual, success, Distance::kShort);
  cmp(k8, depth, kDisplaySize);
  jcc(kNotEqual, failure);
  find_secondary(subtype, BROMO_LINKED(type, Class, secondary_hash), type, failure);
  bind(success);
}

void MacroAssembler::load_virtual_method(Register to, Register type, uint32_t vtable_index) {
  const bool is_near = Class::is_near_slot(vtable_index);
  if (!is_near) mov(k32, to, BROMO_LINKED(type, Class, far_vtable));
  mov(k32, to, Memory::linked(is_near ? type : to, Class::slot_offset(vtable_index)));
}

void MacroAssembler::load_interface_method(Register to, Register type, const Class& interface,
                                           uint32_t itable_index, Label& not_implemented) {
  find_secondary(type, hash_of(interface), Immediate::metadata(&interface), not_implemented);
  mov(k32, to, BROMO_LINKED(kScratch, SecondarySuper, methods).plus(-kSecondaryBytes));
  mov(k32, to, Memory::linked(to, static_cast<int32_t>(itable_index * sizeof(Link<Method>))));
}

void MacroAssembler::select_virtual_method(Register method, Register type) {
  movzx(method, k16, BROMO_LINKED(method, Method, dispatch_index));
  // Both parts are addressed from where the near one ends.
  constexpr int32_t kNearBytes = kNearVtableLength * sizeof(Link<Method>);
  lea(k32, kScratch, Memory{type, int32_t{sizeof(Class)} + kNearBytes});
  cmp(k32, method, kNearVtableLength);
  cmov(kAboveEqual, k32, kScratch, BROMO_LINKED(type, Class, far_vtable));
  mov(k32, method, linked_element(kScratch, method, Scale::k4, method).plus(-kNearBytes));
}

void MacroAssembler::select_interface_method(Register method, Register type, Register temp,
                                             Label& not_implemented) {
  mov(k32, temp, BROMO_LINKED(method, Method, holder));
  find_secondary(type, BROMO_LINKED(temp, Class, secondary_hash), temp, not_implemented);
  mov(k32, temp, BROMO_LINKED(kScratch, SecondarySuper, methods).plus(-kSecondaryBytes));
  movzx(method, k16, BROMO_LINKED(method, Method, dispatch_index));
  mov(k32, method, linked_element(temp, method, Scale::k4, method));
}

}  // namespace bromo::x64
