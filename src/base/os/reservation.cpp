#include "base/os/reservation.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "base/atomic.h"
#include "base/mutex.h"
#include "base/os/address_budget.h"
#include "base/os/residency.h"
#include "base/window.h"

namespace bromo {
namespace {

constinit Mutex loose_mutex;
[[clang::no_destroy]] constinit std::vector<std::pair<Address, size_t>> loose_ranges;

// Finds free addresses just past what references can reach, where the system puts nothing unless it
// is asked to.
Address find_remote_addresses(size_t bytes) {
  static constinit size_t next_offset = 256 * kGiB;
  for (;;) {
    const Address start = window_base + fetch_add(next_offset, align_up(bytes, kGiB));
    if (os::is_unmapped(start, bytes)) return start;
  }
}

}  // namespace

Reservation Reservation::anywhere(size_t bytes, MemoryUse use) {
  bytes = align_up(bytes, os::page_bytes());
  const bool is_claimed = !addresses_are_limited();
  const Address start =
      is_claimed ? os::map_memory(bytes, os::Access::kNone) : find_remote_addresses(bytes);
  const MutexLock lock{loose_mutex};
  loose_ranges.emplace_back(start, bytes);
  return {start, bytes, use, is_claimed};
}

void for_each_loose_reservation(FunctionRef<void(Address, size_t)> visit) {
  const auto copy = [] {
    const MutexLock lock{loose_mutex};
    return loose_ranges;
  };
  for (const auto& [start, bytes] : copy()) visit(start, bytes);
}

Reservation Reservation::at(Address start, size_t bytes, MemoryUse use) {
  if (!os::map_memory_at(start, bytes, os::Access::kNone)) return {};
  return {start, bytes, use, true};
}

void Reservation::release() {
  if (const size_t mapped = is_claimed_ ? bytes_ : committed_; mapped != 0) {
    os::unmap_memory(start_, mapped);
  }
  const MutexLock lock{loose_mutex};
  std::erase(loose_ranges, std::pair{start_, bytes_});
  *this = {};
}

// Steps grow with the area, so that there are few. Near a limit, only what is needed may be left.
bool Reservation::grow(size_t bytes) {
  constexpr size_t kFirstStepBytes = 64 * kKiB;
  if (bytes > bytes_) return false;
  const size_t ample = std::max(bytes, committed_ + committed_ / 8);
  const size_t step = ample > use_.huge_from ? os::kHugePageBytes : kFirstStepBytes;
  return grow_to(std::min(align_up(start_ + ample, step) - start_, bytes_)) ||
         grow_to(align_up(bytes, os::page_bytes()));
}

bool Reservation::grow_to(size_t end) {
  const Address from = start_ + committed_;
  const size_t added = end - committed_;
  if (!is_claimed_ && !os::map_memory_at(from, added, os::Access::kNone)) return false;
  // The advice comes first, because locked memory is filled as soon as it has access.
  const size_t small_end = std::clamp(use_.huge_from, committed_, end);
  if (small_end != committed_) os::advise_huge_pages(from, small_end - committed_, false);
  if (small_end != end) os::advise_huge_pages(start_ + small_end, end - small_end, true);
  if (!os::set_access(from, added, use_.access)) {
    if (!is_claimed_) os::unmap_memory(from, added);
    return false;
  }
  store_release(committed_, end);
  return true;
}

void Reservation::allow_huge_pages(bool are_allowed) {
  const size_t huge_from = are_allowed ? 0 : SIZE_MAX;
  if (std::exchange(use_.huge_from, huge_from) != huge_from) {
    os::advise_huge_pages(start_, committed_, are_allowed);
  }
}

// The system would take all of a page that the range only touches, and a page may have 64 KB.
void Reservation::discard(size_t offset, size_t bytes) const {
  const size_t end = std::min(offset + bytes, load_acquire(committed_));
  if (offset >= end) return;
  const size_t first = std::min(align_up(offset, os::page_bytes()), end);
  const size_t last = std::max(align_down(end, os::page_bytes()), first);
  std::memset(at_address<void>(start_ + offset), 0, first - offset);
  if (first < last) os::discard_memory(start_ + first, last - first);
  std::memset(at_address<void>(start_ + last), 0, end - last);
}

}  // namespace bromo
