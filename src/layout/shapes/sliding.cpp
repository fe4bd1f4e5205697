#include "layout/shapes/sliding.h"

#include <algorithm>
#include <atomic>

#include "layout/shapes/object_move.h"
#include "layout/shapes/object_slots.h"

namespace bromo {
namespace {

// Records progress with one store, which is not reordered with any other. A reader has stopped the
// thread, so only the compiler's order matters.
template <typename T>
void note(T& progress, std::type_identity_t<T> value) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  store_relaxed(progress, value);
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

}  // namespace

// Updating a slot twice would be wrong, so the slots up to the last recorded store are skipped.
void ExtentUpdate::resume(const SlidingHeap& heap) {
  const SlidingHeap tables = heap;  // Not reloaded after each store.
  Ref* const slots = at_address<Ref>(start_of(extent_.first));
  bool is_passing = last_.slot != 0;
  const auto update = [&](Ref& slot) __attribute__((always_inline)) {
    const auto index = static_cast<uint32_t>(&slot - slots);
    if (is_passing) [[unlikely]] {
      is_passing = index != last_.slot;
      if (!is_passing) slot = last_.value;
    } else if (const Ref target = tables.target_of(slot); target != slot) {
      note(last_, {index, target});
      slot = target;
    }
  };
  extent_.for_each_object(tables.starts, [&](Ref object) {
    const Class& type = class_of(object);
    for_each_run(object, type, [&](std::span<Ref> run) __attribute__((always_inline)) {
      for (Ref& slot : run) update(slot);
    });
    if (type.kind != ClassKind::kMirror) return;
    // A needless store would make a page of the boot snapshot private.
    if (const Ref target = tables.target_of(object); target != object)
      class_from_mirror(object).mirror = target;
  });
}

[[gnu::noinline]] Header LaneMove::finish_overlap(const Region& origin) {
  const ObjectMove move{last_.from, last_.to, overlap_.header, overlap_.payload_end, origin};
  while (overlap_.placed_end < move.bytes()) {
    const size_t offset = overlap_.placed_end;
    const size_t count = std::min(sizeof overlap_.buffer, move.bytes() - offset);
    if (overlap_.buffered_end == offset) {
      std::memcpy(overlap_.buffer, &move.from.field<char>(offset), count);
      note(overlap_.buffered_end, offset + count);
    }
    std::memcpy(&move.to.field<char>(offset), overlap_.buffer, count);
    note(overlap_.placed_end, offset + count);
  }
  return move.keep_hash();
}

// The original object is intact, unless `overlap_` has taken it over.
[[gnu::always_inline]] inline Header LaneMove::copy(const SlidingHeap& heap, Slide slide) {
  const Region& origin = heap.regions[region_of(slide.from) - kFirstRegion];
  if (overlap_.object != slide.from) [[likely]] {
    const Header header = slide.from.header();
    const size_t end = payload_end(slide.from, Class::from_id(header.class_id()));
    if (slide.to.address() + size_after_move(header, end) <= slide.from.address()) [[likely]]
      return ObjectMove{slide.from, slide.to, header, end, origin}.carry_out();
    overlap_.header = header;
    overlap_.payload_end = end;
    overlap_.buffered_end = overlap_.placed_end = 0;
    note(overlap_.object, slide.from);
  }
  return finish_overlap(origin);
}

[[gnu::always_inline]] inline void LaneMove::finish(const SlidingHeap& heap, Slide slide) {
  const Header header = slide.to == slide.from ? slide.from.header() : copy(heap, slide);
  slide.to.header() = header.with_collector_bits(0);
  heap.starts.remove(slide.from);
  heap.starts.add(slide.to);
}

// The start bits above the last object's old address still mark objects that have yet to move.
void LaneMove::resume(const SlidingHeap& heap) {
  const Ref last = last_.from;
  if (!last.is_null()) finish(heap, last_);
  for (const Extent& source : sources) {
    source.for_each_object(heap.starts, [&](Ref object) {
      if (object.bits() <= last.bits()) return;
      const Slide slide{object, heap.forwarding.target_of(object)};
      note(last_, slide);
      finish(heap, slide);
    });
  }
}

}  // namespace bromo
