// How big an object is, and where its stored identity hash lies.
#pragma once

#include "layout/metadata/class.h"

namespace bromo {

inline size_t array_end(const Class& array_class, int32_t length) {
  // The shift of each ValueKind, two bits apiece: the collector cannot afford a branch here.
  constexpr uint32_t kShifts = [] {
    uint32_t shifts = 0;
    for (uint32_t kind = raw(ValueKind::kBoolean); kind <= raw(ValueKind::kReference); ++kind) {
      shifts |= size_log2(static_cast<ValueKind>(kind)) << (2 * kind);
    }
    return shifts;
  }();
  const uint32_t shift = (kShifts >> (2 * raw(array_class.element_kind))) & 3;
  return kArrayElementsOffset + (static_cast<size_t>(length) << shift);
}

// Returns where the object's fields or elements end, not aligned. Does not read the header.
inline size_t payload_end(Ref object, const Class& type) {
  if (type.is_array()) return array_end(type, object.array_length());
  if (type.kind == ClassKind::kMirror) [[unlikely]]
    return class_from_mirror(object).statics_end;
  return type.fields_end;
}

// A stored hash follows the payload: in the padding if it fits there, else in one more unit of
// alignment.
constexpr size_t hash_offset(size_t payload_end) { return align_up(payload_end, sizeof(int32_t)); }

inline size_t object_size(size_t payload_end, bool has_stored_hash) {
  return align_up(payload_end + (has_stored_hash ? sizeof(int32_t) : 0), object_alignment());
}

inline size_t size_of(Ref object) {
  const Header header = object.header();
  return object_size(payload_end(object, Class::from_id(header.class_id())),
                     header.hash_state() == HashState::kStored);
}

}  // namespace bromo
