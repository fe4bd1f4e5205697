// The classes that exist from `bootstrap` on.
#pragma once

#include "layout/class.h"

namespace bromo::linker {

struct WellKnown {
  Class* object;
  Class* string;
  Class* mirror;  // java.lang.Class
  Class* cloneable;
  Class* serializable;
  Class* throwable;
  Class* class_loader;
  Class* object_array;
  Class* string_array;
  Class* mirror_array;
  Class* primitives[raw(ValueKind::kVoid) + 1];  // By kind.
};

extern WellKnown well_known;

// Void too.
inline Class& primitive_class(ValueKind kind) { return *well_known.primitives[raw(kind)]; }
inline Class& primitive_array_class(ValueKind kind) { return *primitive_class(kind).array_class; }

// "int" and the like, or "void"; null for any other text.
Class* find_primitive_class(std::string_view keyword);

// The kind of a variable of that type.
inline ValueKind kind_of(const Class& type) {
  return type.is_primitive() ? type.element_kind : ValueKind::kReference;
}

}  // namespace bromo::linker
