// Arrays.fill of references, with one check of the value's class and one mark for each card.
#include "codegen/intrinsics/operands.h"
#include "heap/bulk_fill.h"

namespace bromo::codegen {
namespace {

// The real method throws, and polls in a long run.
LeafResult fill_range(Ref array, int32_t start, int32_t end, Ref value) {
  const int64_t count = int64_t{end} - start;
  Ref* slots = range_of<Ref>(array, start, count);
  if (slots == nullptr || count * sizeof(Ref) > kMaxBytesBetweenPolls ||
      (!value.is_null() && !class_of(value).is_subtype_of(*class_of(array).component))) {
    return LeafResult::kDeclined;
  }
  heap::fill_references(slots, count, value);
  return done();
}

LeafResult fill(Ref array, Ref value) {
  return array.is_null() ? LeafResult::kDeclined
                         : fill_range(array, 0, array.array_length(), value);
}

}  // namespace

LeafTable fill_intrinsics() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kFillReferences, fill, Writes::kHeap},
      {Intrinsic::kFillReferenceRange, fill_range, Writes::kHeap},
  };
  return kMethods;
}

}  // namespace bromo::codegen
