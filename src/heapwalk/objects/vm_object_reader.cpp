#include "heapwalk/objects/vm_object_reader.h"

#include "heapwalk/objects/values.h"

namespace bromo::heapwalk {
namespace {

Address address_or_null(Ref reference) { return reference.is_null() ? 0 : reference.address(); }
Ref ref_or_null(Address address) { return address == 0 ? Ref{} : Ref::at(address); }

}  // namespace

Value value_of(ValueKind kind, uint64_t bits) {
  if (kind != ValueKind::kReference) return {kind, bits};
  return {kind, address_or_null(Ref::from_bits(static_cast<uint32_t>(bits)))};
}

Ref VmObjectReader::ref_field(Ref object, std::string_view name, Namesake meant) {
  return ref_or_null(object_field(address_or_null(object), name, meant));
}

Address VmObjectReader::resolve(Address reference) {
  return address_or_null(heap_.resolve(ref_or_null(reference)));
}

size_t VmObjectReader::size_of(Address object) { return bromo::size_of(Ref::at(object)); }

Address VmObjectReader::mirror_of_class(Address object) {
  return address_or_null(heap_.mirror_of(&class_of(Ref::at(object))));
}

std::string VmObjectReader::type_name(Address object) {
  return heapwalk::type_name(class_of(Ref::at(object)));
}

std::string VmObjectReader::mirrored_name(Address object) {
  const Ref mirror = Ref::at(object);
  return class_of(mirror).kind == ClassKind::kMirror
             ? heapwalk::type_name(class_from_mirror(mirror))
             : "";
}

bool VmObjectReader::is_instance(Address object, std::string_view class_name) {
  return extends(class_of(Ref::at(object)), class_name);
}

void VmObjectReader::for_each_field(Address object, FunctionRef<void(const FieldValue&)> visit) {
  const Ref holder = Ref::at(object);
  const auto visit_field = [&](const Field& field) {
    visit({field.name->text(), field.is_static(),
           value_of(field.kind, bits_at(holder, field.offset, field.kind)), &field});
  };
  for_each_instance_field(class_of(holder), visit_field);
  if (class_of(holder).kind != ClassKind::kMirror) return;
  for (const Field& field : class_from_mirror(holder).fields) {
    if (field.is_static()) visit_field(field);
  }
}

std::optional<size_t> VmObjectReader::array_length(Address object) {
  if (!class_of(Ref::at(object)).is_array()) return std::nullopt;
  return Ref::at(object).array_length();
}

void VmObjectReader::for_each_element(Address array, FunctionRef<bool(size_t, Value)> visit) {
  const Ref holder = Ref::at(array);
  const ValueKind kind = class_of(holder).element_kind;
  for (size_t index = 0; index < static_cast<size_t>(holder.array_length()); ++index) {
    const size_t offset = kArrayElementsOffset + index * size_in_bytes(kind);
    if (!visit(index, value_of(kind, bits_at(holder, offset, kind)))) return;
  }
}

}  // namespace bromo::heapwalk
