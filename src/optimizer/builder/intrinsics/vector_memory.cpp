// The intrinsics by which the Vector API loads and stores, in arrays and in memory segments. Each
// function's comment lists the arguments that it reads.
#include "optimizer/builder/intrinsics/vector_call.h"

namespace bromo::optimizer {
namespace {

// A vector of shorts may be in an array of chars, and a mask is in one of booleans.
Access elements_of(const VectorCall& call, Node* array, ValueKind lane) {
  Access access = Access::of_element(lane);
  const Class* type = call.type_of(array);
  if (lane == ValueKind::kShort) {
    access.location = type != nullptr && type->is_array() ? elements_location(type->element_kind)
                                                          : Location::kAny;
  }
  return access;
}

// `base` is followed by the offset and whether it is in a segment. `index` counts an array's
// elements, and may be negative only with a mask. The access must be the next effect.
UnsafePlace locate(const VectorCall& call, ValueKind lane, size_t base, size_t index,
                   bool has_mask) {
  if (call.code(base + 2) != 0)
    return locate_unsafe(call, call[base], call[base + 1], lane, Ordering::kPlain);
  Node* position = call[index];
  if (!has_mask && position->is(Op::kConvert) && position->input(0)->type == Type::kInt &&
      call.ir.facts_of(position->input(0)).min >= 0) {
    position = position->input(0);
  }
  return {elements_of(call, call[base], lane), call[base], position, {}};
}

// After a fault in a segment, only its accesses go back to the Java code.
bool can_locate(const VectorCall& call, size_t base) {
  return call.code(base + 2) == 0 || !call.parser.has_deoptimized(DeoptReason::kIntrinsic);
}

Type bytes_for(Type mask) { return vector_of(ValueKind::kByte, lane_count(mask)); }

// The classes of the result and its elements, the length, the place, the container, the index.
IntrinsicResult load(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 1);
  if (!species || !can_locate(call, 3)) return kDeclined;
  const Type type = is_mask(species->type) ? bytes_for(species->type) : species->type;
  const UnsafePlace place = locate(call, lane_kind(type), 3, 7, false);
  Node* value = call.vectors.load(type, place.access, place.base, place.index);
  return call.box(*species, is_mask(species->type)
                                ? call.vectors.mask_of_booleans(species->type, value)
                                : value);
}

// The classes of vector, mask and element, the length, the place, the mask, whether all lanes are
// in range, the container, the index.
IntrinsicResult load_masked(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 2);
  if (!species || !can_locate(call, 4)) return kDeclined;
  const Type type = species->type;
  const bool needs_blend = !has_masked_access(type);
  Node* mask = needs_blend && call.code(8) != 1 ? nullptr : call.unbox_mask(type, 1, 7);
  if (mask == nullptr) return kDeclined;
  const UnsafePlace place = locate(call, lane_kind(type), 4, 10, call.code(8) != 1);
  Node* value =
      call.vectors.load(type, place.access, place.base, place.index, needs_blend ? nullptr : mask);
  return call.box(
      *species, needs_blend ? call.vectors.blend(mask, value, call.vectors.splat(type, 0)) : value);
}

// The classes of the value and its elements, the length, the place, the value, the container, the
// index.
IntrinsicResult store(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 1);
  Node* value = species && can_locate(call, 3) ? call.unbox(*species, 6) : nullptr;
  if (value == nullptr) return kDeclined;
  if (is_mask(value->type)) value = call.vectors.booleans_of(value);
  const UnsafePlace place = locate(call, lane_kind(value->type), 3, 8, false);
  call.vectors.store(place.access, place.base, place.index, value);
  return kDone;
}

// The classes of vector, mask and element, the length, the place, the vector, the mask, the
// container, the index. Writing back the other lanes instead would race with other threads.
IntrinsicResult store_masked(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 2);
  if (!species || !can_locate(call, 4) || !has_masked_access(species->type)) return kDeclined;
  Node* value = call.unbox(*species, 7);
  Node* mask = call.unbox_mask(species->type, 1, 8);
  if (value == nullptr || mask == nullptr) return kDeclined;
  const UnsafePlace place = locate(call, lane_kind(value->type), 4, 10, true);
  call.vectors.store(place.access, place.base, place.index, value, mask);
  return kDone;
}

// The library has made the vector of indices and checked it. It may have lanes to spare.
Node* checked_indices(const VectorCall& call, Type vector, Node* box) {
  if (!box->is(Op::kBoxVector) || lane_count(box->input(2)->type) < lane_count(vector))
    return nullptr;
  return call.vectors.bit_cast(vector_of(ValueKind::kInt, lane_count(vector)), box->input(2));
}

// The classes of vector, mask and element, the length, the class of the indices, the array, the
// offset of its elements, the indices, the mask.
IntrinsicResult gather(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 2);
  if (!species || !has_vector_operation(Op::kGather, species->type)) return kDeclined;
  const Type type = species->type;
  Node* indices = checked_indices(call, type, call[7]);
  Node* mask = call.unbox_mask(type, 1, 8);
  if (indices == nullptr || mask == nullptr) return kDeclined;
  return call.box(*species, call.vectors.gather(type, elements_of(call, call[5], lane_kind(type)),
                                                call[5], indices, mask));
}

// The same, with the vector before the mask.
IntrinsicResult scatter(const Invocation& invocation) {
  const VectorCall call{invocation};
  const std::optional<Species> species = call.species(0, 2);
  if (!species || !has_vector_operation(Op::kScatter, species->type)) return kDeclined;
  const Type type = species->type;
  Node* indices = checked_indices(call, type, call[7]);
  Node* value = call.unbox(*species, 8);
  Node* mask = call.unbox_mask(type, 1, 9);
  if (indices == nullptr || value == nullptr || mask == nullptr) return kDeclined;
  call.vectors.scatter(elements_of(call, call[5], lane_kind(type)), call[5], indices, value, mask);
  return kDone;
}

}  // namespace

std::span<const GraphIntrinsic> vector_memory_intrinsics() {
  static constexpr GraphIntrinsic kTable[] = {
      {Intrinsic::kVectorLoad, load, false},   {Intrinsic::kVectorLoadMasked, load_masked, false},
      {Intrinsic::kVectorStore, store, false}, {Intrinsic::kVectorStoreMasked, store_masked, false},
      {Intrinsic::kVectorGather, gather},      {Intrinsic::kVectorScatter, scatter},
  };
  return kTable;
}

}  // namespace bromo::optimizer
