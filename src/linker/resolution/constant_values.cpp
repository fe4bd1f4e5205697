#include "linker/resolution/constant_values.h"

#include "heap/access.h"
#include "linker/resolution/resolution.h"

namespace bromo::linker {

Throws<void> assign_constant_values(Thread& thread, Class& type, uint16_t required_access) {
  for (const Field& field : type.fields) {
    if (!field.is_static() || (field.access & required_access) != required_access) continue;
    const classfile::PoolIndex index =
        classfile::Attributes::at(field.attribute_list).constant_value(type.pool());
    if (index == 0) continue;
    const HandleScope scope{thread};
    const auto value = load_constant(thread, *type.version, index);
    if (!value) return value.thrown();
    if (field.kind == ValueKind::kReference) {
      heap::store_reference(type.mirror, field.offset, value->as_handle());
    } else {
      heap::store_bits(type.mirror, field.offset, field.kind, value->bits());
    }
  }
  return {};
}

}  // namespace bromo::linker
