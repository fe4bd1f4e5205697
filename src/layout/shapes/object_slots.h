// Where an object's references lie.
#pragma once

#include <span>

#include "layout/objects/pinned_fields.h"
#include "layout/shapes/object_shape.h"

namespace bromo {

inline std::span<Ref> slots_of(Ref object, ReferenceRun run) {
  return {&object.field<Ref>(run.offset), run.count};
}

inline std::span<Ref> element_slots(Ref array) {
  return {&array.field<Ref>(kArrayElementsOffset), static_cast<size_t>(array.array_length())};
}

inline Ref& referent_slot(Ref reference) { return reference.field<Ref>(kReferenceReferentOffset); }
inline Ref& next_slot(Ref reference) { return reference.field<Ref>(kReferenceNextOffset); }
inline Ref& discovered_slot(Ref reference) {
  return reference.field<Ref>(kReferenceDiscoveredOffset);
}

// Calls `visit` with spans that together hold all of the object's references but a Reference's
// referent.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_strong_run(Ref object, const Class& type, Visit visit) {
  if (type.kind != ClassKind::kInstance) {
    switch (type.kind) {
      case ClassKind::kReferenceArray: visit(element_slots(object)); return;
      case ClassKind::kMirror:
        visit(slots_of(object, class_from_mirror(object).static_references));
        break;
      case ClassKind::kReference: visit(std::span<Ref>{&discovered_slot(object), 1}); break;
      default: return;
    }
  }
  for (const ReferenceRun run : type.reference_runs) visit(slots_of(object, run));
}

// Like `for_each_strong_run`, but includes a Reference's referent.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_run(Ref object, const Class& type, Visit visit) {
  for_each_strong_run(object, type, visit);
  if (type.kind == ClassKind::kReference) visit(std::span<Ref>{&referent_slot(object), 1});
}

}  // namespace bromo
