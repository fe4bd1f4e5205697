// What the readers of objects ask about a VM's classes and fields.
#pragma once

#include <cstring>

#include "heapwalk/objects/heap_reader.h"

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

// "java.util.ArrayList", "byte[]".
std::string type_name(const Class& type);

}  // namespace bromo::heapwalk
