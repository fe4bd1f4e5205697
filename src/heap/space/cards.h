// The card tables, which find the slots of old objects that point into the collection set.
//
// There are three tables with a byte for each card. Stores dirty the first. An evacuation begins by
// swapping the first with the second, and then reads and cleans the swapped-out table while nobody
// else writes it: that is why a store needs no fence. The third is the remembered set: it has a bit
// for each batch of candidates that a card points into.
#pragma once

#include <algorithm>

#include "base/function_ref.h"
#include "heap/barriers.h"
#include "heap/heap.h"
#include "heap/space/regions.h"
#include "layout/shapes/object_slots.h"

namespace bromo::heap {

inline constexpr size_t kCardBytes = size_t{1} << kCardShift;
static_assert(kCardBytes == HeapBitmap::kHeapBytesPerWord);

class Cards : Immovable {
 public:
  constexpr Cards() = default;

  // Releases any earlier reservation.
  void reserve(size_t region_count);
  // Commits the cards of the first `region_count` regions. Returns false if the system refuses.
  bool commit(size_t region_count);

  // The world is stopped.
  void swap() { std::swap(barrier_state.card_table, swapped_out_); }

  // Visits, by their addresses, the region's cards that were dirty at the swap, and cleans them.
  // Then visits the cards that point into the batch, if there is one.
  void take(RegionIndex region, uint8_t batch_bit, FunctionRef<void(Address)> visit) const;

  void remember(const Ref& slot, Ref candidate) const {
    const uint8_t bit = regions[region_of(candidate)].batch_bit;
    uint8_t& batches = batches_of(address_of(&slot));
    if ((load_relaxed(batches) & bit) == 0) fetch_or(batches, bit);
  }
  bool is_remembered(const Ref& slot, Ref candidate) const {
    return (batches_of(address_of(&slot)) & regions[region_of(candidate)].batch_bit) != 0;
  }
  // No evacuation is in progress.
  void open_batches() { has_batches_ = true; }
  void close_batches();

  void clean_swapped_out(RegionIndex first, size_t count) const;
  // Cleans the regions' cards in all three tables.
  void clean(RegionIndex first, size_t count) const;
  // Gives up the memory of clean cards, as far as they fill pages.
  void discard(RegionIndex first, size_t count) const;

 private:
  uint8_t& batches_of(Address address) const {
    return *at_address<uint8_t>(batches_ + (address >> kCardShift));
  }

  Reservation dirty_tables_[2];
  Reservation batch_table_;
  // Biased like `BarrierState::card_table`.
  Address swapped_out_ = 0;
  Address batches_ = 0;
  bool has_batches_ = false;
};

extern Cards cards;

inline bool holds_old_objects(RegionIndex region) {
  return is_old(regions.kind(regions.head(region)));
}

// Calls `visit` with spans of all the reference slots from `start` to `end`, which are whole cards
// of one region of old objects.
template <typename Visit>
void for_each_run_in(Address start, Address end, Visit visit) {
  const auto scan = [&](Ref object) __attribute__((always_inline)) {
    for_each_run(object, class_of(object), [&](std::span<Ref> slots) {
      Ref* first = std::max(slots.data(), at_address<Ref>(start));
      Ref* last = std::min(slots.data() + slots.size(), at_address<Ref>(end));
      if (first < last) visit(std::span<Ref>{first, last});
    });
  };
  const RegionIndex head = regions.head(region_of(start));
  if (is_large(regions.kind(head))) return for_each_object_in(head, scan);
  const Ref straddler = regions.object_starts.last_in(start_of(head), start);
  if (!straddler.is_null()) scan(straddler);
  regions.object_starts.for_each(start, end, scan);
}

}  // namespace bromo::heap
