// The classes that exist from `bootstrap` on.
#pragma once

#include "layout/metadata/class.h"

namespace bromo::linker {

struct WellKnown {
  Link<Class> object;
  Link<Class> string;
  Link<Class> mirror;  // java.lang.Class
  Link<Class> cloneable;
  Link<Class> serializable;
  Link<Class> throwable;
  Link<Class> class_loader;
  Link<Class> object_array;
  Link<Class> string_array;
  Link<Class> mirror_array;
  Link<Class> primitives[raw(ValueKind::kVoid) + 1];  // Indexed by ValueKind.
};

extern WellKnown well_known;

// `kind` may be kVoid.
inline Class& primitive_class(ValueKind kind) { return *well_known.primitives[raw(kind)]; }
inline Class& primitive_array_class(ValueKind kind) { return *primitive_class(kind).array_class; }

// Returns the class for "int" and the like, or "void"; null for any other text.
Class* find_primitive_class(std::string_view keyword);

// The kind of a variable of that type.
inline ValueKind kind_of(const Class& type) {
  return type.is_primitive() ? type.element_kind : ValueKind::kReference;
}

// Returns the type that remains when all array dimensions are removed.
inline Class& element_class(Class& type) {
  Class* element = &type;
  while (element->is_array()) element = element->component;
  return *element;
}

}  // namespace bromo::linker
