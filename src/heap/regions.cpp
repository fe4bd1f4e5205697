#include "heap/regions.h"

#include <algorithm>

#include "base/check.h"
#include "base/options.h"
#include "base/os.h"
#include "heap/barriers.h"
#include "layout/vm_descriptor.h"

namespace bromo::heap {
namespace {

constexpr size_t kHugePageBytes = 2 * kMiB;
constexpr size_t kCardsPerRegion = kRegionBytes >> kCardShift;
constexpr size_t kBitmapBytesPerRegion = HeapBitmap::bytes_for(kRegionBytes);

// As a header it is forwarded, and as a reference it lies outside all but the largest heaps.
constexpr int kPoisonByte = 0xFB;

}  // namespace

constinit Regions regions;

bool Regions::reserve(size_t region_count) {
  if (capacity_ != 0) unreserve();
  if (!os::map_memory_at(kHeapBase, region_count * kRegionBytes)) return false;
  os::prefer_huge_pages(kHeapBase, region_count * kRegionBytes);

  capacity_ = free_count_ = region_count;
  committed_count_ = 0;
  lowest_free_ = used_limit_ = kFirstRegion;
  table_ = at_address<Region>(os::map_memory(region_count * sizeof(Region)));
  cards_ = os::map_memory(region_count * kCardsPerRegion);
  barrier_state.card_table = cards_ - (kHeapBase >> kCardShift);

  const size_t bitmap_bytes = region_count * kBitmapBytesPerRegion;
  bits_ = os::map_memory(bitmap_bytes);
  object_starts = {bits_, kHeapBase};
  HeapRecord& record = vm_descriptor().heap;
  record.capacity = static_cast<uint32_t>(region_count);
  record.kinds = kinds_ + kFirstRegion;
  record.regions = table_;
  record.object_starts = at_address<uint64_t>(bits_);
  // A small heap should not pay for a whole huge page of bits.
  if (bitmap_bytes > kHugePageBytes) {
    os::prefer_huge_pages(bits_ + kHugePageBytes, bitmap_bytes - kHugePageBytes);
  }
  return true;
}

void Regions::unreserve() {
  os::unmap_memory(kHeapBase, capacity_ * kRegionBytes);
  os::unmap_memory(address_of(table_), capacity_ * sizeof(Region));
  os::unmap_memory(cards_, capacity_ * kCardsPerRegion);
  os::unmap_memory(bits_, capacity_ * kBitmapBytesPerRegion);
  std::fill_n(kinds_ + kFirstRegion, capacity_, RegionKind::kFree);
  capacity_ = 0;
}

// Lowest first, so that each eden reuses the memory, and the cache lines, of the one before.
RegionIndex Regions::find_free_run(size_t count) {
  const RegionKind* end = kinds_ + kFirstRegion + capacity_;
  const RegionKind* lowest =
      std::find<const RegionKind*>(kinds_ + lowest_free_, end, RegionKind::kFree);
  lowest_free_ = static_cast<RegionIndex>(lowest - kinds_);
  const RegionKind* run = std::search_n(lowest, end, count, RegionKind::kFree);
  return run == end ? kNoRegion : static_cast<RegionIndex>(run - kinds_);
}

void Regions::claim(RegionIndex first, RegionKind kind, size_t count) {
  std::fill_n(kinds_ + first, count, RegionKind::kLargeTail);
  kinds_[first] = kind;
  store_relaxed(free_count_, free_count_ - count);
  used_limit_ = std::max(used_limit_, static_cast<RegionIndex>(first + count));
}

RegionIndex Regions::take(RegionKind kind, size_t count, size_t keep_free) {
  const MutexLock lock{mutex_};
  if (free_count_ < count + keep_free) return kNoRegion;
  const RegionIndex first = find_free_run(count);
  if (first == kNoRegion) return kNoRegion;
  claim(first, kind, count);
  (*this)[first].top = start_of(first);
  if (!is_large(kind)) commit(first);
  return first;
}

void Regions::commit(RegionIndex region) {
  if (!std::exchange((*this)[region].is_committed, true)) fetch_add(committed_count_, 1);
}

void Regions::zero_large(RegionIndex first, size_t bytes) {
  const Address end = start_of(first) + bytes;
  (*this)[first].top = end;
  for (RegionIndex region = first; start_of(region) < end; ++region) {
    if ((*this)[region].is_committed) {
      const Address start = start_of(region);
      std::memset(at_address<void>(start), 0, std::min(kRegionBytes, end - start));
    }
    commit(region);
  }
}

void Regions::release(RegionIndex first, size_t count) {
  for (RegionIndex region = first; region < first + count; ++region) {
    BROMO_ASSERT(kinds_[region] != RegionKind::kFree);
    kinds_[region] = RegionKind::kFree;
    (*this)[region].salt = ++last_salt_;
  }
  store_relaxed(free_count_, free_count_ + count);
  lowest_free_ = std::min(lowest_free_, first);
}

void Regions::occupy(RegionIndex first, RegionKind kind, Address top) {
  BROMO_ASSERT(kinds_[first] == RegionKind::kFree);
  const size_t count = regions_for(top - start_of(first));
  claim(first, kind, count);
  (*this)[first].top = top;
  for (RegionIndex region = first; region < first + count; ++region) commit(region);
}

void Regions::uncommit_free(size_t keep) {
  RegionIndex region = kFirstRegion;
  for (; region < used_limit_ && keep > 0; ++region) {
    if (kind(region) == RegionKind::kFree) --keep;
  }
  while (region < used_limit_) {
    const RegionIndex first = region;
    while (region < used_limit_ && kind(region) == RegionKind::kFree &&
           (*this)[region].is_committed) {
      (*this)[region++].is_committed = false;
    }
    const size_t count = region++ - first;
    if (count == 0) continue;
    os::discard_memory(start_of(first), count * kRegionBytes);
    os::discard_memory(bits_ + (first - kFirstRegion) * kBitmapBytesPerRegion,
                       count * kBitmapBytesPerRegion);
    store_relaxed(committed_count_, committed_count_ - count);
  }
}

void Regions::clean_cards(RegionIndex first, size_t count) const {
  std::memset(&card_of(start_of(first)), 0, count * kCardsPerRegion);
}

void poison(Address start, Address end) {
  if (kAssertions || options().verify_heap) {
    std::memset(at_address<void>(start), kPoisonByte, end - start);
  }
}

}  // namespace bromo::heap
