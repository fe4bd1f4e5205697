#include "heap/space/pretouch.h"

#include <algorithm>

#include "base/os/os.h"
#include "heap/space/regions.h"
#include "heap/work/wakeups.h"

namespace bromo::heap {
namespace {

// A smaller heap is not worth the memory that would be touched in vain.
constexpr size_t kLeastWarmedHeap = regions_for(64 * kMiB);
constexpr size_t kWarmRegions = regions_for(6 * kMiB);
constexpr int64_t kWarmingIntervalNanos = 2 * os::kNanosPerMilli;

constinit bool wants_pretouch = false;

size_t idle_region_count() {
  const size_t used = regions.used_count();
  return std::max(regions.committed_count(), used) - used;
}

}  // namespace

void request_eden_pretouch(size_t count) {
  const size_t committed = regions.committed_count();
  if (committed < kLeastWarmedHeap || committed >= regions.allowance()) return;
  if (idle_region_count() >= std::min(count, kWarmRegions)) return;
  if (!atomic_exchange(wants_pretouch, true)) wake_background();
}

int64_t pretouch_regions_if_wanted(Thread& thread) {
  if (atomic_exchange(wants_pretouch, false)) {
    const BlockedScope blocked{thread};
    regions.pretouch_next(kWarmRegions);
  }
  const bool may_grow_soon = idle_region_count() < 8 * kWarmRegions;
  return may_grow_soon ? os::deadline_after(kWarmingIntervalNanos) : os::kNoDeadline;
}

}  // namespace bromo::heap
