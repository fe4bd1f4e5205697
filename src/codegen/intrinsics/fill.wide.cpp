// Arrays.fill. References take one check of the value's class, and one mark for each card.
#include "codegen/intrinsics/operands.h"
#include "heap/bulk_fill.h"
#include "target/simd.h"

BROMO_BEGIN_WIDE
namespace bromo::codegen {
namespace {

using namespace simd;

// `bytes` is more than a vector has. The first and last stores overlap those between, which are
// aligned.
void fill_long(uint8_t* to, size_t bytes, Longs pattern) {
  store(to, pattern);
#pragma GCC unroll 4
  for (size_t at = kWidth - address_of(to) % kWidth; at + kWidth < bytes; at += kWidth)
    store(to + at, pattern);
  store(to + bytes - kWidth, pattern);
}

template <typename Element>
LeafResult fill_primitives(Ref array, int32_t start, int32_t end, uint64_t value) {
  const int64_t count = int64_t{end} - start;
  auto* to = reinterpret_cast<uint8_t*>(range_of<Element>(array, start, count));
  if (to == nullptr) return LeafResult::kDeclined;
  const size_t bytes = count * sizeof(Element);
  const auto fill = [=] {
    const auto pattern = viewed_as<uint64_t>(Vector<Element>{} + static_cast<Element>(value));
    if (bytes <= kShortWidth) {
      store_first(to, piece_of<kShortWidth>(pattern), bytes);
    } else if (bytes <= kWidth) {
      store_first(to, pattern, bytes);
    } else {
      fill_long(to, bytes, pattern);
    }
    return done();
  };
  return run(bytes, fill, array);
}

// The real method throws, and polls in a long run.
LeafResult fill_references(Ref array, int32_t start, int32_t end, Ref value) {
  const int64_t count = int64_t{end} - start;
  Ref* slots = range_of<Ref>(array, start, count);
  if (slots == nullptr || count * sizeof(Ref) > kMaxBytesBetweenPolls ||
      (!value.is_null() && !class_of(value).is_subtype_of(*class_of(array).component))) {
    return LeafResult::kDeclined;
  }
  heap::fill_references(slots, count, value);
  return done();
}

template <auto kFillRange, typename Value = uint64_t>
LeafResult fill_all(Ref array, Value value) {
  return array.is_null() ? LeafResult::kDeclined
                         : kFillRange(array, 0, array.array_length(), value);
}

}  // namespace
}  // namespace bromo::codegen
BROMO_END_WIDE

namespace bromo::codegen {

template <>
LeafTable fill_intrinsics<kWidth>() {
  static const LeafMethod kMethods[] = {
      {Intrinsic::kFillBytes, fill_all<fill_primitives<uint8_t>>, Writes::kHeap},
      {Intrinsic::kFillByteRange, fill_primitives<uint8_t>, Writes::kHeap},
      {Intrinsic::kFillShorts, fill_all<fill_primitives<uint16_t>>, Writes::kHeap},
      {Intrinsic::kFillShortRange, fill_primitives<uint16_t>, Writes::kHeap},
      {Intrinsic::kFillInts, fill_all<fill_primitives<uint32_t>>, Writes::kHeap},
      {Intrinsic::kFillIntRange, fill_primitives<uint32_t>, Writes::kHeap},
      {Intrinsic::kFillLongs, fill_all<fill_primitives<uint64_t>>, Writes::kHeap},
      {Intrinsic::kFillLongRange, fill_primitives<uint64_t>, Writes::kHeap},
      {Intrinsic::kFillReferences, fill_all<fill_references, Ref>, Writes::kHeap},
      {Intrinsic::kFillReferenceRange, fill_references, Writes::kHeap},
  };
  return kMethods;
}

}  // namespace bromo::codegen
