#include "inspect/object_details.h"

#include "base/format.h"
#include "classfile/descriptor.h"
#include "heapwalk/values.h"

namespace bromo::inspect {
namespace {

std::string describe_hash(Ref object) {
  switch (object.header().hash_state()) {
    case HashState::kNone: return "never taken";
    case HashState::kFromAddress: return "taken from its address";
    default:
      return format("stored, {:#x}",
                    object.field<uint32_t>(hash_offset(payload_end(object, class_of(object)))));
  }
}

std::string describe_lock(const heapwalk::Snapshot& snapshot, Ref object) {
  const LockState state = object.header().lock_state();
  if (state == LockState::kFree) return "free";
  std::string text = "held";
  for (const heapwalk::ThreadView& thread : snapshot.threads) {
    if (std::ranges::count(thread.monitors, object, &HeldMonitor::object) != 0) {
      text += format(" by \"{}\"", thread.name);
    }
  }
  return state == LockState::kInflated ? text + ", contended" : text;
}

}  // namespace

ObjectDetails read_object(heapwalk::Snapshot& snapshot, Ref object, size_t max_elements) {
  heapwalk::HeapReader& heap = snapshot.heap;
  const Class& type = class_of(object);
  const Header header = object.header();
  ObjectDetails details{
      describe_object(heap, object), object.address(),      size_of(object),
      heapwalk::type_name(type),     header.word(),         raw(header.class_id()),
      header.collector_bits(),       describe_hash(object), describe_lock(snapshot, object)};
  const auto value_at = [&](uint32_t offset, ValueKind kind) {
    return describe_value(heap, kind, heapwalk::bits_at(object, offset, kind));
  };
  const auto add_field = [&](const Field& field) {
    details.fields.push_back(
        {field.offset,
         (field.is_static() ? "static " : "") + classfile::external_type(field.descriptor->text()),
         std::string{field.name->text()}, value_at(field.offset, field.kind)});
  };

  heapwalk::for_each_instance_field(type, add_field);
  if (type.kind == ClassKind::kMirror) {
    for (const Field& field : class_from_mirror(object).fields) {
      if (field.is_static()) add_field(field);
    }
  }
  std::ranges::sort(details.fields, {}, &FieldRow::offset);
  if (!type.is_array()) return details;
  const size_t shown = std::min<size_t>(object.array_length(), max_elements);
  for (size_t index = 0; index < shown; ++index) {
    const auto offset =
        static_cast<uint32_t>(kArrayElementsOffset + index * size_in_bytes(type.element_kind));
    details.fields.push_back(
        {offset, "", format("[{}]", index), value_at(offset, type.element_kind)});
  }
  details.omitted_elements = object.array_length() - shown;
  return details;
}

}  // namespace bromo::inspect
