// The eight wrapper classes. Each has one instance field, `value`.
#include "linker/tables/boxing.h"

#include "heap/access.h"
#include "linker/tables/boot_members.h"

namespace bromo::linker {
namespace {

// In the order of ValueKind.
constinit BootClass wrappers[] = {BootClass{"java/lang/Boolean"}, BootClass{"java/lang/Character"},
                                  BootClass{"java/lang/Float"},   BootClass{"java/lang/Double"},
                                  BootClass{"java/lang/Byte"},    BootClass{"java/lang/Short"},
                                  BootClass{"java/lang/Integer"}, BootClass{"java/lang/Long"}};

BootClass& wrapper_of(ValueKind kind) { return wrappers[raw(kind) - raw(ValueKind::kBoolean)]; }

uint32_t value_offset(ValueKind kind) { return align_up(kFirstFieldOffset, size_in_bytes(kind)); }

}  // namespace

Throws<Handle> box(Thread& thread, ValueKind kind, JavaValue value) {
  if (kind == ValueKind::kVoid) return Handle{};
  if (kind == ValueKind::kReference) return value.as_handle();
  const auto wrapper = wrapper_of(kind).allocate(thread);
  if (wrapper) heap::store_bits(wrapper->peek(), value_offset(kind), kind, value.bits());
  return wrapper;
}

ValueKind boxed_kind(Ref object) {
  if (object.is_null()) return ValueKind::kReference;
  for (uint8_t code = raw(ValueKind::kBoolean); code <= raw(ValueKind::kLong); ++code) {
    if (wrapper_of(ValueKind{code}).if_loaded() == &class_of(object)) return ValueKind{code};
  }
  return ValueKind::kReference;
}

JavaValue unbox(Ref wrapper, ValueKind kind) {
  return JavaValue::from_bits(kind, heap::load_bits(wrapper, value_offset(kind), kind));
}

}  // namespace bromo::linker
