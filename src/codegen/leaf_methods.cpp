#include "codegen/leaf_methods.h"

#include <cstring>

#include "codegen/intrinsics/intrinsics.h"
#include "heap/access.h"
#include "heap/identity_hash.h"
#include "threads/tool_hooks.h"

namespace bromo::codegen {
namespace {

using enum LeafResult;

LeafResult hash_code(Ref object) {
  return done(object.is_null() ? 0 : heap::identity_hash(object));
}

bool holds_range(Ref array, int32_t start, int32_t count) {
  return start >= 0 && count >= 0 && count <= array.array_length() - start;
}

LeafResult array_copy(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
  if (from.is_null() || to.is_null()) return kDeclined;
  const Class& from_type = class_of(from);
  const Class& to_type = class_of(to);
  if (!to_type.is_array() || (&from_type != &to_type && !from_type.is_subtype_of(to_type)) ||
      !holds_range(from, from_index, count) || !holds_range(to, to_index, count)) {
    return kDeclined;
  }
  const ValueKind kind = to_type.element_kind;
  Ref* source = &from.field<Ref>(heap::element_offset(kind, from_index));
  Ref* target = &to.field<Ref>(heap::element_offset(kind, to_index));
  if (kind == ValueKind::kReference) {
    heap::copy_references(target, source, count);
  } else {
    heap::copy_primitives(target, source, static_cast<size_t>(count) << size_log2(kind));
  }
  return done();
}

// Null if the thread's buffer has no room.
Ref allocate_array_in_buffer(const Class& type, int32_t length) {
  if (tool_hooks.object_allocated != nullptr) return {};
  Thread& thread = *Thread::current();
  const size_t bytes = align_up(heap::element_offset(type.element_kind, length), kObjectAlignment);
  if (length < 0 || thread.allocation_top + bytes > thread.allocation_limit) return {};
  const Ref array = Ref::at(thread.allocation_top);
  thread.allocation_top += bytes;
  array.header() = Header{type.id()};
  array.field<int32_t>(kArrayLengthOffset) = length;
  return array;
}

LeafResult clone_array(Ref original) {
  const Class& type = class_of(original);
  if (!type.is_array() || heap::barrier_state.armed != 0) return kDeclined;
  const int32_t length = original.array_length();
  const Ref copy = allocate_array_in_buffer(type, length);
  if (copy.is_null()) return kDeclined;
  heap::copy_primitives(&copy.field<uint8_t>(kArrayElementsOffset),
                        &original.field<uint8_t>(kArrayElementsOffset),
                        static_cast<size_t>(length) << size_log2(type.element_kind));
  return done(copy.bits());
}

LeafResult new_array(Ref component, int32_t length) {
  if (component.is_null()) return kDeclined;
  const Class* type = load_acquire(class_from_mirror(component).array_class);
  const Ref array = type == nullptr ? Ref{} : allocate_array_in_buffer(*type, length);
  return array.is_null() ? kDeclined : done(array.bits());
}

LeafResult array_length(Ref array) {
  return array.is_null() || !class_of(array).is_array() ? kDeclined : done(array.array_length());
}

LeafResult is_assignable_from(Ref mirror, Ref other) {
  if (other.is_null()) return kDeclined;
  const Class& type = class_from_mirror(mirror);
  const Class& subtype = class_from_mirror(other);
  if (type.is_primitive() || subtype.is_primitive()) return done(&type == &subtype);
  return done(subtype.is_subtype_of(type));
}

LeafResult superclass(Ref mirror) {
  const Class& type = class_from_mirror(mirror);
  const bool has_none = type.is_interface() || type.super == nullptr;
  return done(has_none ? 0 : heap::mirror_of(*type.super).bits());
}

LeafResult is_hidden(Ref mirror) { return done(class_from_mirror(mirror).is_hidden); }

LeafResult refers_to(Ref reference, Ref object) { return done(heap::refers_to(reference, object)); }

}  // namespace

const LeafMethod* find_in(LeafTable table, const Method& method) {
  for (const LeafMethod& each : table) {
    if (each.name == method.name->text() && each.holder == method.holder->name->text() &&
        (each.descriptor.empty() || each.descriptor == method.descriptor->text()) &&
        each.is_supported) {
      return &each;
    }
  }
  return nullptr;
}

const LeafMethod* find_leaf_method(const Method& method) {
  static const LeafMethod kMethods[] = {
      {"java/lang/Object", "hashCode", "", hash_code, Writes::kNothing},
      {"java/lang/Object", "clone", "", clone_array, Writes::kHeap},
      {"java/lang/System", "identityHashCode", "", hash_code, Writes::kNothing},
      {"java/lang/System", "arraycopy", "", array_copy, Writes::kHeap},
      {"java/lang/Class", "isAssignableFrom", "", is_assignable_from, Writes::kNothing},
      {"java/lang/Class", "getSuperclass", "", superclass, Writes::kNothing},
      {"java/lang/Class", "isHidden", "", is_hidden, Writes::kNothing},
      {"java/lang/reflect/Array", "newArray", "", new_array, Writes::kHeap},
      {"java/lang/reflect/Array", "getLength", "", array_length, Writes::kNothing},
      {"java/lang/ref/Reference", "refersTo0", "", refers_to, Writes::kNothing},
  };
  const LeafMethod* found = find_in(kMethods, method);
  return found != nullptr ? found : find_intrinsic(method);
}

}  // namespace bromo::codegen
