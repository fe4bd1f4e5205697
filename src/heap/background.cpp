#include "heap/background.h"

#include <pthread.h>

#include "heap/collector.h"
#include "heap/evacuation.h"
#include "heap/footprint.h"
#include "heap/old_cycle.h"
#include "heap/regions.h"
#include "heap/sizing.h"
#include "heap/workers.h"

namespace bromo::heap {
namespace {

// A smaller heap is not worth the memory that would be touched in vain.
constexpr size_t kLeastWarmedHeap = regions_for(64 * kMiB);
constexpr size_t kWarmRegions = regions_for(6 * kMiB);
constexpr int64_t kWarmingIntervalNanos = 2 * os::kNanosPerMilli;

constinit uint32_t wakeups = 0;  // A futex.
constinit bool wants_warm_regions = false;

size_t idle_region_count() {
  const size_t used = regions.used_count();
  return std::max(regions.committed_count(), used) - used;
}

// Returns when to look again, if the thread is collecting meanwhile.
int64_t warm_regions_if_wanted(Thread& thread) {
  if (atomic_exchange(wants_warm_regions, false)) {
    const BlockedScope blocked{thread};
    regions.warm_next(kWarmRegions);
  }
  const bool may_grow_soon = idle_region_count() < 8 * kWarmRegions;
  return may_grow_soon ? os::deadline_after(kWarmingIntervalNanos) : os::kNoDeadline;
}

// It leaves most processors to the program, and takes more once the program has to wait for it.
uint32_t concurrent_workers() {
  const bool is_behind = sizing.pressure(evacuation.is_active()) != 0;
  return std::max(1U, worker_count() / (is_behind ? 2 : 4));
}

void sleep_until(Thread& thread, uint32_t seen_wakeups, int64_t deadline) {
  const BlockedScope blocked{thread};
  os::futex_wait(wakeups, seen_wakeups, deadline);
}

// Cycles follow each other, but the program gets as much time as their pauses have taken.
void begin_stress_cycle(Thread& thread) {
  static constinit int64_t earlier_nanos = 0;
  const int64_t total_nanos = collector_statistics(Collector::kPauses).total_nanos;
  const int64_t deadline = os::deadline_after(os::kNanosPerMilli + total_nanos -
                                              std::exchange(earlier_nanos, total_nanos));
  sleep_until(thread, load_acquire(wakeups), deadline);
  old_cycle.request(Cause::kStress);
}

void* run(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "Collector");
  Thread& thread = Thread::attach();
  Footprint footprint;
  for (;; thread.poll()) {
    const uint32_t seen = load_acquire(wakeups);
    const int64_t next_check = footprint.check_if_due(thread);
    const int64_t end_of_stint = std::min(next_check, warm_regions_if_wanted(thread));
    const Progress progress = help_collect(thread, end_of_stint, concurrent_workers());
    if (progress == Progress::kTaken) {
      const BlockedScope blocked{thread};
      nap();
    } else if (progress == Progress::kDone && options().stress_concurrent_cycles) {
      begin_stress_cycle(thread);
    } else if (progress == Progress::kDone) {
      sleep_until(thread, seen, next_check);
    }
  }
}

}  // namespace

void start_background_thread() {
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, run, nullptr) == 0) pthread_detach(thread);
}

void wake_background() {
  fetch_add(wakeups, 1);
  os::futex_wake_all(wakeups);
}

void warm_eden_ahead(size_t count) {
  const size_t committed = regions.committed_count();
  if (committed < kLeastWarmedHeap || committed >= regions.allowance()) return;
  if (idle_region_count() >= std::min(count, kWarmRegions)) return;
  if (!atomic_exchange(wants_warm_regions, true)) wake_background();
}

}  // namespace bromo::heap
