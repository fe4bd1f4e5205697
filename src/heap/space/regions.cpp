#include "heap/space/regions.h"

#include <algorithm>
#include <vector>

#include "base/check.h"
#include "base/options/options.h"
#include "base/os/address_budget.h"
#include "base/os/os.h"
#include "base/os/spare_memory.h"
#include "heap/space/cards.h"
#include "layout/metadata/vm_descriptor.h"

namespace bromo::heap {
namespace {

constexpr size_t kAddressesPerCapacity = 3;
constexpr size_t kBitmapBytesPerRegion = HeapBitmap::bytes_for(kRegionBytes);
// The lock is held while memory is returned, so memory is returned in pieces.
constexpr size_t kRegionsPerDiscard = 16;

// As a header this pattern reads as forwarded, and as a reference it lies outside all but the
// largest heaps.
constexpr int kPoisonByte = 0xFB;

// A small heap should not pay for a whole huge page of bits.
Reservation reserve_bitmap(size_t region_count) {
  return Reservation::anywhere(region_count * kBitmapBytesPerRegion,
                               {.huge_from = os::kHugePageBytes});
}

void discard_bits(const Reservation& bits, RegionIndex first, RegionIndex end) {
  bits.discard((first - kFirstRegion) * kBitmapBytesPerRegion,
               (end - first) * kBitmapBytesPerRegion);
}

}  // namespace

constinit Regions regions;

size_t Regions::addresses_for(size_t capacity) {
  return std::min(capacity * kAddressesPerCapacity * kRegionBytes,
                  heap_limit(reference_scale()) - kHeapOffset);
}

bool Regions::reserve(size_t capacity) {
  if (capacity_ != 0) unreserve();
  const size_t count = regions_for(addresses_for(capacity));
  const bool is_limited = addresses_are_limited();
  const auto reserve_at = is_limited ? Reservation::unclaimed_at : Reservation::at;
  memory_ = reserve_at(heap_start(), count * kRegionBytes, {.huge_from = 0});
  if (memory_.empty()) return false;

  capacity_ = allowance_ = capacity;
  used_count_ = peak_count_ = committed_count_ = trimmed_bytes_ = trimmed_count_ = 0;
  lowest_free_ = used_limit_ = kFirstRegion;
  limit_ = static_cast<RegionIndex>(kFirstRegion + count);
  table_ = at_address<Region>(os::map_memory(count * sizeof(Region)));
  start_bits_ = reserve_bitmap(count);
  mark_bits_ = reserve_bitmap(count);
  object_starts = {start_bits_.start(), heap_start()};
  marks = {mark_bits_.start(), heap_start()};
  cards.reserve(count);

  HeapRecord& record = vm_descriptor().heap;
  record.capacity = static_cast<uint32_t>(count);
  record.max_bytes = capacity * kRegionBytes;
  record.object_alignment = object_alignment();
  record.reference_scale = reference_scale();
  record.kinds = kinds_ + kFirstRegion;
  record.regions = table_;
  record.object_starts = at_address<uint64_t>(start_bits_.start());
  // A system that limits memory had better refuse it now than in the middle of a collection.
  secured_limit_ = is_limited ? kFirstRegion + capacity : limit_;
  return open_up_to(is_limited ? secured_limit_ : kFirstRegion);
}

void Regions::unreserve() {
  const size_t count = limit_ - kFirstRegion;
  for (Reservation* each : {&memory_, &start_bits_, &mark_bits_}) each->release();
  os::unmap_memory(address_of(table_), count * sizeof(Region));
  std::fill_n(kinds_ + kFirstRegion, count, RegionKind::kFree);
  capacity_ = 0;
}

// Commits one region more, since a vector may be loaded from the last bytes of an array.
bool Regions::open_up_to(RegionIndex end) {
  const size_t count = std::min(end + 1, limit_) - kFirstRegion;
  return memory_.commit(count * kRegionBytes) &&
         start_bits_.commit(count * kBitmapBytesPerRegion) &&
         mark_bits_.commit(count * kBitmapBytesPerRegion) && cards.commit(count);
}

void Regions::raise_used_limit(RegionIndex end) {
  if (end <= used_limit_) return;
  while (!open_up_to(end)) use_spare_memory("the Java heap");
  store_release(used_limit_, end);
}

// Lowest first, so that each eden reuses the memory, and the cache lines, of the one before.
RegionIndex Regions::find_free_run(size_t count, size_t keep_free) {
  if (free_count() < count + keep_free) return kNoRegion;
  const RegionKind* end = kinds_ + secured_limit_;
  const RegionKind* lowest =
      std::find<const RegionKind*>(kinds_ + lowest_free_, end, RegionKind::kFree);
  lowest_free_ = static_cast<RegionIndex>(lowest - kinds_);
  const RegionKind* run = std::search_n(lowest, end, count, RegionKind::kFree);
  return run == end ? kNoRegion : static_cast<RegionIndex>(run - kinds_);
}

// Each kind is stored last, for the threads that look at regions without the lock.
void Regions::claim(RegionIndex first, RegionKind kind, Address top) {
  const RegionIndex end = std::max(first + 1, region_of(top + kRegionBytes - 1));
  raise_used_limit(end);
  (*this)[first].top = top;
  set_kind(first, kind);
  for (RegionIndex tail = first + 1; tail < end; ++tail) {
    (*this)[tail].first = first;
    set_kind(tail, RegionKind::kLargeTail);
  }
  store_relaxed(used_count_, used_count_ + (end - first));
  peak_count_ = std::max(peak_count_, used_count_);
}

void Regions::commit(RegionIndex region) {
  if (!std::exchange((*this)[region].is_committed, true)) fetch_add(committed_count_, 1);
}

RegionIndex Regions::take(RegionKind kind, size_t keep_free) {
  const MutexLock lock{mutex_};
  const RegionIndex region = find_free_run(1, keep_free);
  if (region == kNoRegion) return kNoRegion;
  claim(region, kind, start_of(region));
  commit(region);
  if (committed_count() > allowance()) {
    RegionIndex end = used_limit_;
    uncommit_below(end, os::kHugePageBytes / kRegionBytes);
  }
  return region;
}

RegionIndex Regions::take_large(size_t bytes, size_t keep_free) {
  const MutexLock lock{mutex_};
  const RegionIndex first = find_free_run(regions_for(bytes), keep_free);
  if (first != kNoRegion) claim(first, RegionKind::kReserved, start_of(first) + bytes);
  return first;
}

// Fresh memory is zero already. Under a memory limit it is touched anyway, because what the process
// has touched beyond the heap's committed size is taken to be all its other memory.
void Regions::zero_large(RegionIndex first) {
  const Address end = (*this)[first].top;
  const std::span<const Region> run{&(*this)[first], span(first)};
  const auto fresh = static_cast<size_t>(std::ranges::count(run, false, &Region::is_committed));
  shrink_to(std::max(allowance(), fresh) - fresh);
  for (RegionIndex region = first; start_of(region) < end; ++region) {
    if ((*this)[region].is_committed || options().memory_limit_bytes != 0) {
      const Address start = start_of(region);
      std::memset(at_address<void>(start), 0, std::min(kRegionBytes, end - start));
    }
    commit(region);
  }
  // The header's page, which the thread would otherwise touch first while a pause waits for it.
  store_relaxed(*at_address<uint8_t>(start_of(first)), 0);
}

// Also touches the regions that another thread is still pre-touching. Otherwise the caller would
// take the page fault where a pause has to wait for it.
void Regions::pretouch_next(size_t count) {
  std::vector<RegionIndex> cold;
  Address start_bits = 0;
  {
    const MutexLock lock{mutex_};
    start_bits = start_bits_.start();
    count = std::min(count, free_count());
    for (RegionIndex region = lowest_free_; count != 0 && region < secured_limit_; ++region) {
      if (kind(region) != RegionKind::kFree) continue;
      --count;
      Region& record = (*this)[region];
      const bool is_cold = record.is_committed ? load_relaxed(record.is_being_pretouched)
                                               : committed_count() < allowance();
      if (!is_cold) continue;
      store_relaxed(record.is_being_pretouched, true);
      commit(region);
      cold.push_back(region);
      raise_used_limit(region + 1);
    }
  }
  for (const RegionIndex region : cold) {
    os::populate_memory(start_of(region), kRegionBytes);
    os::populate_memory(start_bits + (region - kFirstRegion) * kBitmapBytesPerRegion,
                        kBitmapBytesPerRegion);
    store_relaxed((*this)[region].is_being_pretouched, false);
  }
}

void Regions::free(RegionIndex region) {
  const size_t count = span(region);
  poison(start_of(region), (*this)[region].top);
  cards.clean(region, count);
  release(region, count);
}

// A small end is not worth a system call, nor a huge page's split.
void Regions::trim(RegionIndex region) {
  constexpr size_t kExtentPerKeptByte = 32;
  const Address top = (*this)[region].top;
  const Address end = start_of(region) + span(region) * kRegionBytes;
  if (end - top != (*this)[region].trimmed_bytes) {
    if ((end - top) * kExtentPerKeptByte > end - start_of(region)) {
      const Address first_page = align_up(top, os::page_bytes());
      memory_.discard(first_page - memory_.start(), end - first_page);
    }
    const MutexLock lock{mutex_};
    set_trimmed_bytes(region, end - top);
  }
  if (addresses_are_limited() && free_count() < capacity_ / 2) secure_more_addresses();
}

// A trimmed end keeps its addresses, so its memory can serve again only at others. If the system
// refuses them, the heap holds less.
void Regions::secure_more_addresses() {
  const MutexLock lock{mutex_};
  const RegionIndex wanted =
      std::min(kFirstRegion + (capacity_ + regions_for(trimmed_bytes_)), limit_);
  if (wanted <= secured_limit_) return;
  const SpareMemoryScope headroom;
  if (!open_up_to(wanted)) return;
  secured_limit_ = wanted;
  count_trimmed_regions();
}

void Regions::set_trimmed_bytes(RegionIndex region, size_t bytes) {
  trimmed_bytes_ +=
      bytes - std::exchange((*this)[region].trimmed_bytes, static_cast<uint32_t>(bytes));
  count_trimmed_regions();
}

void Regions::count_trimmed_regions() {
  // No more regions can count as free than have addresses.
  const size_t count =
      std::min(regions_for(trimmed_bytes_), secured_limit_ - kFirstRegion - capacity_);
  const size_t count_before = std::exchange(trimmed_count_, count);
  if (count == count_before) return;
  store_relaxed(used_count_, used_count_ + count_before - count);
  fetch_add(committed_count_, count_before - count);
  // Turns huge pages off while much is trimmed: the system would in time fill the trimmed ends
  // again, to make huge pages whole.
  if (count > 1 + capacity_ / 16) memory_.allow_huge_pages(false);
  if (count <= 1 + capacity_ / 32) memory_.allow_huge_pages(true);
}

size_t Regions::free_bytes() const {
  if (trimmed_count_ >= secured_limit_ - kFirstRegion - capacity_) return 0;
  const size_t rounding = trimmed_count_ * kRegionBytes - trimmed_bytes_;
  return std::max(free_count() * kRegionBytes, rounding) - rounding;
}

void Regions::release(RegionIndex first, size_t count) {
  const MutexLock lock{mutex_};
  for (RegionIndex region = first; region < first + count; ++region) {
    BROMO_ASSERT(kinds_[region] != RegionKind::kFree);
    Region& record = (*this)[region];
    if (record.trimmed_bytes != 0) set_trimmed_bytes(region, 0);
    record.salt = ++last_salt_;
    record.live_bytes = 0;
    record.holds_mirrors = false;
    set_kind(region, RegionKind::kFree);
  }
  store_relaxed(used_count_, used_count_ - count);
  lowest_free_ = std::min(lowest_free_, first);
}

void Regions::occupy(RegionIndex first, RegionKind kind, Address top) {
  const MutexLock lock{mutex_};
  BROMO_ASSERT(kinds_[first] == RegionKind::kFree);
  claim(first, kind, top);
  for (RegionIndex region = first; start_of(region) < top; ++region) commit(region);
}

// Uncommits the highest run of free, committed regions below `end`, and moves `end` down past it.
// Returns false if there is none.
bool Regions::uncommit_below(RegionIndex& end, size_t most) {
  const auto is_idle = [&](RegionIndex region) {
    return kind(region) == RegionKind::kFree && (*this)[region].is_committed;
  };
  while (end > kFirstRegion && !is_idle(end - 1)) --end;
  RegionIndex first = end;
  while (first > kFirstRegion && end - first < most && is_idle(first - 1)) {
    (*this)[--first].is_committed = false;
  }
  const size_t count = end - first;
  if (count == 0) return false;
  os::discard_memory(start_of(first), count * kRegionBytes);
  discard_bits(start_bits_, first, end);
  cards.discard(first, count);
  fetch_add(committed_count_, -count);
  end = first;
  return true;
}

void Regions::shrink_to(size_t count) {
  for (RegionIndex end = used_limit();;) {
    const MutexLock lock{mutex_};
    const size_t surplus = committed_count() - std::min(committed_count(), count);
    if (surplus == 0 || !uncommit_below(end, std::min(surplus, kRegionsPerDiscard))) return;
  }
}

size_t Regions::take_peak_count() {
  const MutexLock lock{mutex_};
  return std::exchange(peak_count_, used_count_);
}

void Regions::adopt_marks() {
  const MutexLock lock{mutex_};
  std::swap(start_bits_, mark_bits_);
  std::swap(object_starts, marks);
  store_release(vm_descriptor().heap.object_starts, at_address<uint64_t>(start_bits_.start()));
}

void Regions::discard_marks(RegionIndex first, RegionIndex end) const {
  discard_bits(mark_bits_, first, end);
}

void poison(Address start, Address end) {
  if (kAssertions || options().verify_heap) {
    std::memset(at_address<void>(start), kPoisonByte, end - start);
  }
}

}  // namespace bromo::heap
