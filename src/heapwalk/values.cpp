#include "heapwalk/values.h"

#include <bit>

#include "base/format.h"
#include "classfile/modified_utf8.h"

namespace bromo::heapwalk {
namespace {

constexpr size_t kQuotedLength = 80;

const Field* find_declared_field(const Class& type, std::string_view name) {
  for (const Field& field : type.fields) {
    if (field.name->text() == name) return &field;
  }
  return nullptr;
}

const Field* find_field(const Class* type, std::string_view name) {
  const Field* found = nullptr;
  for (; type != nullptr; type = type->super) {
    const Field* field = find_declared_field(*type, name);
    if (field != nullptr && !field->is_static()) found = field;
  }
  return found;
}

bool is_string(Ref object) { return extends(class_of(object), "java/lang/String"); }

bool is_box(const Class& type) {
  const std::string_view name = type.name->text();
  return name.starts_with("java/lang/") &&
         (extends(type, "java/lang/Number") || name == "java/lang/Boolean" ||
          name == "java/lang/Character");
}

std::string describe_reference(HeapReader& heap, Ref reference) {
  if (reference.is_null()) return "null";
  const Ref object = heap.resolve(reference);
  return object.is_null() ? format("unreadable @{:#x}", reference.address())
                          : format("{} @{:#x}", describe_object(heap, object), object.address());
}

}  // namespace

bool extends(const Class& type, std::string_view name) {
  for (const Class* each = &type; each != nullptr; each = each->super) {
    if (each->name->text() == name) return each->loader->is_boot();
  }
  return false;
}

void for_each_instance_field(const Class& type, FunctionRef<void(const Field&)> visit) {
  if (type.is_array()) return;
  if (type.super != nullptr) for_each_instance_field(*type.super, visit);
  for (const Field& field : type.fields) {
    if (!field.is_static()) visit(field);
  }
}

uint64_t primitive_field(Ref object, std::string_view name) {
  const Field* field = object.is_null() ? nullptr : find_field(&class_of(object), name);
  return field == nullptr ? 0 : bits_at(object, field->offset, field->kind);
}

Ref object_field(HeapReader& heap, Ref object, std::string_view name) {
  return heap.resolve(Ref::from_bits(static_cast<uint32_t>(primitive_field(object, name))));
}

Ref declared_object_field(HeapReader& heap, Ref object, std::string_view name) {
  const Field* field = find_declared_field(class_of(object), name);
  return field == nullptr || field->is_static() ? Ref{}
                                                : heap.resolve(object.field<Ref>(field->offset));
}

uint64_t static_field(HeapReader& heap, const Class& type, std::string_view name) {
  const Ref mirror = heap.mirror_of(&type);
  const Field* field = find_declared_field(type, name);
  const bool exists = !mirror.is_null() && field != nullptr && field->is_static();
  return exists ? bits_at(mirror, field->offset, field->kind) : 0;
}

std::string string_text(HeapReader& heap, Ref string, size_t max_length) {
  if (string.is_null() || !is_string(string)) return {};
  const Ref bytes = heap.resolve(string.field<Ref>(kStringValueOffset));
  if (bytes.is_null() || !class_of(bytes).is_array()) return {};
  const bool is_latin1 = string.field<uint8_t>(kStringCoderOffset) == 0;
  const size_t length = bytes.array_length() / (is_latin1 ? 1 : 2);
  const size_t shown = std::min(length, max_length);
  const std::string text = is_latin1 ? classfile::to_modified_utf8(std::span<const uint8_t>{
                                           &bytes.field<uint8_t>(kArrayElementsOffset), shown})
                                     : classfile::to_modified_utf8(std::u16string_view{
                                           &bytes.field<char16_t>(kArrayElementsOffset), shown});
  return shown < length ? text + "..." : text;
}

std::string type_name(const Class& type) {
  return type.component == nullptr ? type.external_name() : type_name(*type.component) + "[]";
}

std::string describe_object(HeapReader& heap, Ref object) {
  const Class& type = class_of(object);
  std::string name = type_name(type);
  if (type.kind == ClassKind::kMirror) return "class " + type_name(class_from_mirror(object));
  if (type.component != nullptr) {
    return name.insert(name.find("[]") + 1, format("{}", object.array_length()));
  }
  if (is_string(object)) return format("\"{}\"", string_text(heap, object, kQuotedLength));
  if (extends(type, "java/lang/Thread") || extends(type, "java/lang/Enum")) {
    const Ref own_name = object_field(heap, object, "name");
    return format("{} \"{}\"", name, string_text(heap, own_name, kQuotedLength));
  }
  const Field* value = is_box(type) ? find_field(&type, "value") : nullptr;
  if (value == nullptr || value->kind == ValueKind::kReference) return name;
  return format("{} {}", name,
                describe_value(heap, value->kind, bits_at(object, value->offset, value->kind)));
}

std::string describe_value(HeapReader& heap, ValueKind kind, uint64_t bits) {
  const auto word = static_cast<uint32_t>(bits);
  const auto unit = static_cast<char16_t>(bits);
  switch (kind) {
    case ValueKind::kBoolean: return (bits & 1) != 0 ? "true" : "false";
    case ValueKind::kChar:
      return format("'{}'", classfile::to_modified_utf8(std::u16string_view{&unit, 1}));
    case ValueKind::kFloat: return format("{}", std::bit_cast<float>(word));
    case ValueKind::kDouble: return format("{}", std::bit_cast<double>(bits));
    case ValueKind::kByte: return format("{}", int{static_cast<int8_t>(bits)});
    case ValueKind::kShort: return format("{}", static_cast<int16_t>(bits));
    case ValueKind::kInt: return format("{}", static_cast<int32_t>(bits));
    case ValueKind::kLong: return format("{}", static_cast<int64_t>(bits));
    default: return describe_reference(heap, Ref::from_bits(word));
  }
}

}  // namespace bromo::heapwalk
