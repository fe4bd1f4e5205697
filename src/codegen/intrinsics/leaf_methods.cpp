#include "codegen/leaf_methods.h"

#include <cstring>
#include <utility>

#include "codegen/intrinsics/intrinsics.h"
#include "heap/access.h"
#include "heap/identity_hash.h"
#include "heap/payload_copy.h"
#include "linker/tables/well_known.h"
#include "target/simd_widths.h"
#include "threads/poll_interval.h"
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
  if (!to_type.is_array() || !from_type.is_array() ||
      from_type.element_kind != to_type.element_kind || !holds_range(from, from_index, count) ||
      !holds_range(to, to_index, count) ||
      std::cmp_greater(count, kMaxBytesBetweenPolls >> size_log2(to_type.element_kind))) {
    return kDeclined;
  }
  // Only a copy between different arrays can stop short, so it may be made again.
  const size_t copied = heap::copy_elements(from, from_index, to, to_index, count);
  return std::cmp_equal(copied, count) ? done() : kDeclined;
}

// Null if the thread's buffer has no room.
Ref allocate_in_buffer(const Class& type, size_t payload_end) {
  if (tool_hooks.object_allocated != nullptr) return {};
  Thread& thread = *Thread::current();
  const size_t bytes = object_size(payload_end, false);
  if (thread.allocation_top + bytes > thread.allocation_limit) return {};
  const Ref object = Ref::at(thread.allocation_top);
  thread.allocation_top += bytes;
  object.header() = Header{type.id()};
  return object;
}

LeafResult clone(Ref original) {
  const Class& type = class_of(original);
  const bool is_plain =
      type.is_array() || (type.kind == ClassKind::kInstance && !type.has_finalizer &&
                          type.is_subtype_of(*linker::well_known.cloneable));
  if (!is_plain || (heap::barrier_state.armed & kLoadBarrier) != 0) return kDeclined;
  const size_t end = payload_end(original, type);
  const Ref copy = allocate_in_buffer(type, end);
  if (copy.is_null()) return kDeclined;
  heap::copy_payload(copy, original, end);
  return done(copy.bits());
}

LeafResult new_array(Ref component, int32_t length) {
  if (component.is_null()) return kDeclined;
  const Class* type = load_acquire(class_from_mirror(component).array_class);
  if (type == nullptr || length < 0) return kDeclined;
  const Ref array = allocate_in_buffer(*type, array_end(*type, length));
  if (array.is_null()) return kDeclined;
  array.field<int32_t>(kArrayLengthOffset) = length;
  return done(array.bits());
}

LeafResult array_length(Ref array) {
  return array.is_null() || !class_of(array).is_array() ? kDeclined : done(array.array_length());
}

LeafResult is_assignable_from(Ref mirror, Ref other) {
  if (other.is_null()) return kDeclined;
  return done(class_from_mirror(other).is_subtype_of(class_from_mirror(mirror)));
}

LeafResult superclass(Ref mirror) {
  const Class& type = class_from_mirror(mirror);
  const bool has_none = type.is_interface() || type.super == nullptr;
  return done(has_none ? 0 : heap::mirror_of(*type.super).bits());
}

LeafResult is_hidden(Ref mirror) { return done(class_from_mirror(mirror).is_hidden); }

LeafResult refers_to(Ref reference, Ref object) { return done(heap::refers_to(reference, object)); }

// A processor may have an instruction only for narrower vectors.
template <size_t kWidth>
const LeafMethod* find_wide(const Method& method) {
  const LeafMethod* found = find_in(
      {search_intrinsics<kWidth>(), coding_intrinsics<kWidth>(), hash_code_intrinsics<kWidth>(),
       raw_memory_intrinsics<kWidth>(), base64_intrinsics<kWidth>(), checksum_intrinsics<kWidth>(),
       aes_intrinsics<kWidth>(), ghash_intrinsics<kWidth>(), chacha_intrinsics<kWidth>(),
       poly1305_intrinsics<kWidth>(), digest_intrinsics<kWidth>(), keccak_intrinsics<kWidth>(),
       big_integer_intrinsics<kWidth>(), curve_intrinsics<kWidth>(), lattice_intrinsics<kWidth>(),
       fill_intrinsics<kWidth>()},
      method);
  if constexpr (kWidth > 16) {
    if (found != nullptr && !found->is_supported) return find_wide<kWidth / 2>(method);
  }
  return found;
}

}  // namespace

const LeafMethod* find_in(std::initializer_list<LeafTable> tables, const Method& method) {
  for (const LeafTable table : tables) {
    const auto found = std::ranges::find(table, method.intrinsic, &LeafMethod::intrinsic);
    if (found != table.end()) return &*found;
  }
  return nullptr;
}

const LeafMethod* find_leaf_method(const Method& method) {
  if (method.intrinsic == Intrinsic::kNone) return nullptr;
  static const LeafMethod kMethods[] = {
      {Intrinsic::kIdentityHash, hash_code, Writes::kNothing},
      {Intrinsic::kClone, clone, Writes::kHeap},
      {Intrinsic::kArrayCopy, array_copy, Writes::kHeap},
      {Intrinsic::kIsAssignableFrom, is_assignable_from, Writes::kNothing},
      {Intrinsic::kSuperclass, superclass, Writes::kNothing},
      {Intrinsic::kIsHidden, is_hidden, Writes::kNothing},
      {Intrinsic::kNewArray, new_array, Writes::kHeap},
      {Intrinsic::kArrayLength, array_length, Writes::kNothing},
      {Intrinsic::kRefersTo, refers_to, Writes::kNothing},
  };
  const LeafMethod* found = find_in({kMethods, math_intrinsics(), sort_intrinsics()}, method);
  if (found == nullptr) {
    found = simd::at_widest([&]<size_t kWidth>() { return find_wide<kWidth>(method); });
  }
  return found != nullptr && found->is_supported ? found : nullptr;
}

}  // namespace bromo::codegen
