#include "heap/cycles/footprint.h"

#include <malloc.h>

#include "heap/cycles/collector.h"
#include "heap/cycles/collector_state.h"
#include "heap/space/memory_limit.h"
#include "heap/space/mutator_space.h"

namespace bromo::heap {
namespace {

// A program is idle once it has allocated less than kIdleBytes in kIdleChecks checks.
constexpr size_t kIdleBytes = 2 * kMiB;
constexpr size_t kIdleChecks = 4;
// A heap that holds less is not worth an idle collection.
constexpr size_t kWorthwhileBytes = 12 * kMiB;
// Idle cycles take at most one part in this many of the time.
constexpr int64_t kTimePerIdleWork = 100;
// Data can die without anything being allocated, so there is a cycle this often in any case.
constexpr int64_t kLongestIdleNanos = 300 * os::kNanosPerSecond;

}  // namespace

int64_t Footprint::check_if_due(Thread& thread) {
  const int64_t now = os::monotonic_nanos();
  if (now < next_check_) return next_check_;
  next_check_ = now + kPeriodNanos;
  samples_[count_++ % kHistory] = {regions.take_peak_count(), total_allocated_bytes()};
  if (is_idle()) collect_while_idle(thread, now);
  const BlockedScope blocked{thread};
  if (options().memory_limit_bytes != 0) fit_heap_under_limit();
  return_memory();
  return next_check_;
}

bool Footprint::is_idle() const {
  return count_ > kIdleChecks &&
         sample(0).allocated_bytes < sample(kIdleChecks).allocated_bytes + kIdleBytes;
}

void Footprint::collect_while_idle(Thread& thread, int64_t now) {
  const size_t used_bytes = regions.used_count() * kRegionBytes;
  if (used_bytes < std::max(kWorthwhileBytes, options().initial_heap_bytes) ||
      gc.old_cycle.phase() != OldCycle::Phase::kIdle) {
    return;
  }
  const int64_t waited = now - idle_cycle_nanos_;
  const bool is_affordable =
      idle_cycle_nanos_ == 0 || waited > kTimePerIdleWork * gc.sizing.old_cycle_work_nanos();
  const bool has_worked = sample(0).allocated_bytes > allocated_at_idle_cycle_ + used_bytes / 2;
  if (is_affordable && (has_worked || waited > kLongestIdleNanos)) {
    idle_cycle_nanos_ = now;
    allocated_at_idle_cycle_ = sample(0).allocated_bytes;
    gc.old_cycle.request(Cause::kIdle);
  } else if (mutator_space.used() * kRegionBytes > kWorthwhileBytes) {
    const ThreadListScope turn{thread};
    if (!gc.evacuation.is_active()) collect_young(thread, Cause::kIdle);
  }
}

// A busy program keeps the memory that it has needed lately.
void Footprint::return_memory() {
  size_t needed = regions.used_count();
  if (!is_idle()) {
    needed += mutator_space.remaining();
    for (const Sample& earlier : samples_) needed = std::max(needed, earlier.peak_regions);
    needed += needed / 8;
  } else if (sample(0).allocated_bytes > allocated_at_trim_ + kIdleBytes) {
    allocated_at_trim_ = sample(0).allocated_bytes;
    malloc_trim(0);
  }
  needed = std::max(needed, regions_for(options().initial_heap_bytes));
  regions.shrink_to(std::min(needed, regions.allowance()));
}

}  // namespace bromo::heap
