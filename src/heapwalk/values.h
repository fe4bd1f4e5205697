// Fields by name, and values as text. All text in this layer is in modified UTF-8.
#pragma once

#include <cstring>

#include "heapwalk/heap_reader.h"

namespace bromo::heapwalk {

// Whether the class is, or extends, the boot loader's class of that name, which has slashes.
bool extends(const Class& type, std::string_view name);

// Inherited ones first.
void for_each_instance_field(const Class& type, FunctionRef<void(const Field&)> visit);

// A field or element, widened with zeros.
inline uint64_t bits_at(Ref object, size_t offset, ValueKind kind) {
  uint64_t bits = 0;
  std::memcpy(&bits, &object.field<char>(offset), size_in_bytes(kind));
  return bits;
}

// The instance field of that name that is nearest to Object, so never a subclass's namesake. Each
// gives zero if the object is null or has no such field.
uint64_t primitive_field(Ref object, std::string_view name);
Ref object_field(HeapReader& heap, Ref object, std::string_view name);

// The one that the object's own class declares.
Ref declared_object_field(HeapReader& heap, Ref object, std::string_view name);

// A static field that the class declares, likewise.
uint64_t static_field(HeapReader& heap, const Class& type, std::string_view name);

// The start of a String, and "..." if there is more. Nothing if it is not a String.
std::string string_text(HeapReader& heap, Ref string, size_t max_length = SIZE_MAX);

// "java.util.ArrayList", "byte[]".
std::string type_name(const Class& type);
// The same, with an array's length, the text of a string, or the class that a mirror stands for.
std::string describe_object(HeapReader& heap, Ref object);
// A primitive's value, or a reference's description and address.
std::string describe_value(HeapReader& heap, ValueKind kind, uint64_t bits);

}  // namespace bromo::heapwalk
