// Copying and filling runs of elements, with the barriers that references need.
#include <algorithm>

#include "heap/barriers.h"
#include "heap/bulk_fill.h"
#include "heap/cycles/collector_state.h"
#include "heap/primitive_copy.h"
#include "target/simd_widths.h"

namespace bromo::heap {
namespace {

void before_overwriting(const Ref* slots, size_t count) {
  if ((barrier_state.armed & kMarkingBarrier) == 0) return;
  for (const Ref& slot : std::span{slots, count}) {
    if (const Ref old = load_acquire(slot); !old.is_null()) marking_barrier(old.bits());
  }
}

// Runs the barriers that are due before `count` slots are read and as many are overwritten. A slot
// that has been healed never needs healing again, whoever stores into it.
void prepare_copy(Ref* to, Ref* from, size_t count) {
  if (barrier_state.armed == 0) [[likely]]
    return;
  gc.evacuation.heal({from, count});
  before_overwriting(to, count);
}

}  // namespace

void mark_cards(const Ref* first, size_t count) {
  if (count == 0) return;
  uint8_t* card = &card_of(address_of(first));
  const uint8_t* last = &card_of(address_of(first + count - 1));
  for (; card <= last; ++card) store_relaxed(*card, kDirtyCard);
}

void copy_references(Ref* to, Ref* from, size_t count) {
  prepare_copy(to, from, count);
  copy_primitives(to, from, count * sizeof(Ref));
  mark_cards(to, count);
}

size_t copy_references_checked(Ref* to, Ref* from, size_t count, const Class* element_type) {
  prepare_copy(to, from, count);
  size_t copied = 0;
  const Class* accepted = element_type;  // Neighbours mostly have one class.
  for (; copied < count; ++copied) {
    const Ref value = load_relaxed(from[copied]);
    if (!value.is_null() && &class_of(value) != accepted) [[unlikely]] {
      accepted = &class_of(value);
      if (!accepted->is_subtype_of(*element_type)) break;
    }
    store_relaxed(to[copied], value);
  }
  mark_cards(to, copied);
  return copied;
}

void fill_references(Ref* to, size_t count, Ref value) {
  before_overwriting(to, count);
  // The loop becomes vector stores, which tear no reference.
  std::fill_n(reinterpret_cast<uint32_t*>(to), count, value.bits());
  if (!value.is_null()) mark_cards(to, count);
}

CopyFunction copy_for_this_processor() {
  static const CopyFunction copy =
      simd::at_widest([]<size_t kWidth>() -> CopyFunction { return copy_by_vectors<kWidth>; });
  return copy;
}

void copy_primitives(void* to, const void* from, size_t bytes) {
  copy_for_this_processor()(to, from, bytes);
}

}  // namespace bromo::heap
