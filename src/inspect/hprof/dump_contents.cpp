#include "inspect/hprof/dump_contents.h"

#include "heapwalk/hprof/hprof_format.h"

namespace bromo::inspect {

namespace hprof = heapwalk::hprof;

ValueKind take_kind(ByteReader& in) {
  const uint8_t code = in.u1();
  if (code >= raw(ValueKind::kBoolean) && code <= raw(ValueKind::kLong)) return ValueKind{code};
  if (code != hprof::kReferenceType) in.fail();
  return ValueKind::kReference;
}

ObjectPart take_object_part(ByteReader& in, uint8_t tag, size_t id_bytes) {
  ObjectPart part{.id = in.number(id_bytes)};
  in.u4();  // Where it was allocated, which no JVM of today says.
  if (tag == hprof::kInstanceDump) {
    part.class_id = in.number(id_bytes);
    part.data = in.take(in.u4());
    return part;
  }
  part.length = in.u4();
  if (tag == hprof::kObjectArrayDump) {
    part.class_id = in.number(id_bytes);
    part.element_kind = ValueKind::kReference;
  } else {
    part.element_kind = take_kind(in);
    if (part.element_kind == ValueKind::kReference) in.fail();
  }
  part.data = in.take(part.length * hprof::dumped_size(*part.element_kind, id_bytes));
  return part;
}

ObjectPart DumpContents::part_of(const DumpedObject& object) const {
  if (object.is_mirror) return {.id = object.id};
  ByteReader in{file.substr(object.offset)};
  return take_object_part(in, in.u1(), id_bytes);
}

heapwalk::Value DumpContents::take_value(ByteReader& data, ValueKind kind) const {
  return {kind, data.number(hprof::dumped_size(kind, id_bytes))};
}

}  // namespace bromo::inspect
