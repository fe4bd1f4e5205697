#include "heap/access.h"

#include "heap/allocation.h"
#include "heap/cycles/collector_state.h"
#include "heap/long_copy.h"
#include "heap/payload_copy.h"
#include "layout/shapes/object_slots.h"

namespace bromo::heap {

uint64_t load_bits(Ref object, size_t offset, ValueKind kind, Order order) {
  switch (size_in_bytes(kind)) {
    case 1: return load<uint8_t>(object, offset, order);
    case 2: return load<uint16_t>(object, offset, order);
    case 4: return load<uint32_t>(object, offset, order);
    default: return load<uint64_t>(object, offset, order);
  }
}

void store_bits(Ref object, size_t offset, ValueKind kind, uint64_t bits, Order order) {
  BROMO_ASSERT(kind != ValueKind::kReference);
  if (kind == ValueKind::kBoolean) bits &= 1;
  switch (size_in_bytes(kind)) {
    case 1: return store<uint8_t>(object, offset, static_cast<uint8_t>(bits), order);
    case 2: return store<uint16_t>(object, offset, static_cast<uint16_t>(bits), order);
    case 4: return store<uint32_t>(object, offset, static_cast<uint32_t>(bits), order);
    default: return store<uint64_t>(object, offset, bits, order);
  }
}

size_t copy_elements(Ref from, size_t from_index, Ref to, size_t to_index, size_t count) {
  const Class& from_type = class_of(from);
  const Class& to_type = class_of(to);
  const ValueKind kind = to_type.element_kind;
  Ref* source = &from.field<Ref>(element_offset(kind, from_index));
  Ref* target = &to.field<Ref>(element_offset(kind, to_index));
  if (size_in_bytes(kind) == 1) {
    std::memmove(static_cast<void*>(target), source, count);
  } else if (kind != ValueKind::kReference) {
    copy_primitives(target, source, count << size_log2(kind));
  } else if (from_type.is_subtype_of(to_type)) {
    copy_references(target, source, count);
  } else {
    return copy_references_checked(target, source, count, to_type.component);
  }
  return count;
}

Throws<Handle> clone(Thread& thread, Handle object) {
  const Class& type = type_of(object);
  BROMO_CHECK(type.kind == ClassKind::kInstance || type.is_array());
  const Ref copy = type.is_array() ? allocate_bare_array(thread, type, array_length(object))
                                   : allocate_bare_instance(thread, type);
  if (copy.is_null()) return thread.thrown();

  const Ref original = object.peek();
  if (type.is_array() && payload_end(original, type) > kMaxBytesBetweenPolls) {
    const Handle kept = thread.handle(copy);
    copy_elements_polling(thread, object, 0, kept, 0, array_length(original));
    return kept;
  }
  if ((barrier_state.armed & kLoadBarrier) != 0) {
    for_each_run(original, type, [](std::span<Ref> slots) { gc.evacuation.heal(slots); });
  }
  copy_payload(copy, original, payload_end(original, type));
  return thread.handle(copy);
}

bool refers_to(Ref reference, Ref object) { return peek_weak(referent_slot(reference)) == object; }

// No SATB barrier: clearing must not keep the referent alive.
void clear_referent(Ref reference) { store_release(referent_slot(reference), Ref{}); }

}  // namespace bromo::heap
