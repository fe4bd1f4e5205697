#include "heap/space/cards.h"

#include <cstring>

#include "base/os/os.h"

namespace bromo::heap {
namespace {

constexpr size_t kCardsPerRegion = kRegionBytes >> kCardShift;

uint8_t* cards_of(Address table, RegionIndex region) {
  return at_address<uint8_t>(table + (start_of(region) >> kCardShift));
}

void clean_in(Address table, RegionIndex first, size_t count) {
  std::memset(cards_of(table, first), 0, count * kCardsPerRegion);
}

}  // namespace

constinit Cards cards;

void Cards::reserve(size_t region_count) {
  const auto biased = [&](Reservation& table) {
    table.release();
    table = Reservation::anywhere(region_count * kCardsPerRegion);
    return table.start() - (heap_start() >> kCardShift);
  };
  batches_ = biased(batch_table_);
  swapped_out_ = biased(dirty_tables_[0]);
  barrier_state.card_table = biased(dirty_tables_[1]);
  has_batches_ = false;
}

bool Cards::commit(size_t region_count) {
  const size_t bytes = region_count * kCardsPerRegion;
  return batch_table_.commit(bytes) && dirty_tables_[0].commit(bytes) &&
         dirty_tables_[1].commit(bytes);
}

void Cards::take(RegionIndex region, uint8_t batch_bit, FunctionRef<void(Address)> visit) const {
  uint8_t* const dirty = cards_of(swapped_out_, region);
  for (size_t index = 0; index < kCardsPerRegion; ++index) {
    const void* found = std::memchr(dirty + index, kDirtyCard, kCardsPerRegion - index);
    if (found == nullptr) break;
    index = address_of(found) - address_of(dirty);
    dirty[index] = 0;
    visit(start_of(region) + index * kCardBytes);
  }
  if (batch_bit == 0) return;
  const uint8_t* const batches = cards_of(batches_, region);
  for (size_t index = 0; index < kCardsPerRegion; ++index) {
    if ((load_relaxed(batches[index]) & batch_bit) != 0) {
      visit(start_of(region) + index * kCardBytes);
    }
  }
}

void Cards::close_batches() {
  has_batches_ = false;
  batch_table_.discard(0, SIZE_MAX);
}

void Cards::clean_swapped_out(RegionIndex first, size_t count) const {
  clean_in(swapped_out_, first, count);
}

void Cards::clean(RegionIndex first, size_t count) const {
  clean_in(barrier_state.card_table, first, count);
  clean_in(swapped_out_, first, count);
  if (has_batches_) clean_in(batches_, first, count);
}

void Cards::discard(RegionIndex first, size_t count) const {
  const size_t start = align_up((first - kFirstRegion) * kCardsPerRegion, os::page_bytes());
  const size_t end = align_down((first - kFirstRegion + count) * kCardsPerRegion, os::page_bytes());
  if (start >= end) return;
  for (const Reservation& table : dirty_tables_) table.discard(start, end - start);
}

}  // namespace bromo::heap
