// The heap as the snapshot's writer sees it. The world is stopped and the collector is at rest.
#pragma once

#include <span>
#include <vector>

#include "base/function_ref.h"
#include "layout/shapes/object_slots.h"

namespace bromo::cache {

// Visits the object's reference slots that are not null.
inline void for_each_slot(Ref object, FunctionRef<void(Ref&)> visit) {
  for_each_run(object, class_of(object), [&](std::span<Ref> slots) {
    for (Ref& slot : slots) {
      if (!slot.is_null()) visit(slot);
    }
  });
}

inline bool is_mirror(Ref object) { return class_of(object).kind == ClassKind::kMirror; }

inline Ref& static_slot(const Field& field) {
  return field.holder->mirror.field<Ref>(field.offset);
}

inline bool is_static_reference(const Field& field) {
  return field.is_static() && field.kind == ValueKind::kReference;
}

// Returns the objects that the class has resolved, by constant index.
inline std::span<Ref> constants_of(const Class& type) {
  const Ref array = type.mirror.field<Ref>(kMirrorConstantsOffset);
  return array.is_null() ? std::span<Ref>{} : element_slots(array);
}

// Returns each object that the roots lead to, once. Looks only inside the objects that `enters`
// accepts.
std::vector<Ref> reachable_from(std::span<const Ref> roots, FunctionRef<bool(Ref)> enters);

// Returns the class whose initialisation the object takes for granted, besides its own; or null.
Class* class_assumed_by(Ref object);

}  // namespace bromo::cache
