#include "heap/space/to_space.h"

#include "heap/space/cards.h"
#include "layout/metadata/vm_descriptor.h"

namespace bromo::heap {
namespace {

// A worker's pieces grow with what it has copied, so one that copies little wastes little.
constexpr size_t kMinPieceBytes = 2 * kKiB;
constexpr size_t kMaxPieceBytes = 64 * kKiB;

size_t next_piece_bytes(const CopyBuffer& buffer) {
  if (options().stress_evacuation_failure) return kMinPieceBytes;
  return std::clamp(buffer.filled_bytes / 2, kMinPieceBytes, kMaxPieceBytes);
}

// A survivor region has no start bits, so a reader of the heap can tell its objects from what was
// there before only if the gaps hold no headers.
void clear_gap(const CopyBuffer& buffer, Address start, Address end) {
  if (buffer.kind == RegionKind::kSurvivor) std::memset(at_address<void>(start), 0, end - start);
}

}  // namespace

constinit ToSpace to_space;

void ToSpace::open(size_t survivor_regions, bool marks_promoted) {
  forwarding.reset();
  young_ = {.regions_left = survivor_regions};
  old_.regions_left = SIZE_MAX;
  if (old_.region != kNoRegion) old_.destination = forwarding.add_destination(old_.region);
  marks_promoted_ = marks_promoted;
  store_release(vm_descriptor().heap.is_filling_survivors, true);
}

void ToSpace::close() { store_release(vm_descriptor().heap.is_filling_survivors, false); }

bool ToSpace::advance(Cursor& cursor, RegionKind kind) {
  if (cursor.regions_left == 0 || forwarding.is_full()) return false;
  const RegionIndex region = regions.take(kind, 0);
  if (region == kNoRegion) return false;
  cursor = {region, forwarding.add_destination(region), cursor.regions_left - 1};
  return true;
}

bool ToSpace::renew(CopyBuffer& buffer, size_t bytes) {
  const bool is_old = buffer.kind == RegionKind::kOld;
  if (options().stress_evacuation_failure && stress_failure_.fires()) return false;
  const MutexLock lock{mutex_};
  Cursor& cursor = is_old ? old_ : young_;
  Address start = 0;
  if (cursor.region != kNoRegion) {
    const Address top = regions[cursor.region].top;
    const bool is_last_piece = buffer.limit == top && region_of(buffer.start) == cursor.region;
    start = is_last_piece ? buffer.top : align_up(top, kCardBytes);
  }
  if (start == 0 || start + bytes > start_of(cursor.region + 1)) {
    if (!advance(cursor, buffer.kind)) return false;
    start = start_of(cursor.region);
  }
  account_for(buffer);
  clear_gap(buffer, regions[cursor.region].top, start);
  buffer.destination = cursor.destination;
  buffer.start = buffer.top = start;
  buffer.limit = std::min(align_up(start + std::max(bytes, next_piece_bytes(buffer)), kCardBytes),
                          start_of(cursor.region + 1));
  store_relaxed(regions[cursor.region].top, buffer.limit);
  return true;
}

void ToSpace::retire(CopyBuffer& buffer) {
  const MutexLock lock{mutex_};
  account_for(buffer);
  buffer.start = buffer.top = buffer.limit = 0;
}

// Counts what the buffer holds, and gives back its unused end if nothing lies behind it.
void ToSpace::account_for(CopyBuffer& buffer) const {
  if (buffer.limit == 0) return;
  Region& region = regions[region_of(buffer.start)];
  if (region.top == buffer.limit) {
    store_relaxed(region.top, buffer.top);
  } else {
    clear_gap(buffer, buffer.top, buffer.limit);
  }
  buffer.filled_bytes += buffer.top - buffer.start;
  if (buffer.kind != RegionKind::kOld) return;
  region.live_bytes += static_cast<uint32_t>(buffer.top - buffer.start);
  if (marks_promoted_) {
    regions.marks.copy_from(regions.object_starts, align_down(buffer.start, kCardBytes),
                            buffer.top);
  }
}

}  // namespace bromo::heap
