#include "heap/cycles/native_growth.h"

#include <malloc.h>

#include "heap/cycles/collector_state.h"
#include "heap/heap.h"
#include "heap/space/memory_limit.h"

namespace bromo::heap {
namespace {

constexpr size_t kLeastGrowthBytes = 64 * kMiB;
// A program can fill a gigabyte in a second, so a growing one is watched closely.
constexpr size_t kNoticeableBytes = 2 * kMiB;
constexpr int64_t kGrowingPeriodNanos = 20 * os::kNanosPerMilli;
constexpr int64_t kSteadyPeriodNanos = 250 * os::kNanosPerMilli;

// Metadata and code have collections of their own.
size_t native_bytes() {
  const size_t own = used_bytes(Space::kMetadata) + used_bytes(Space::kCode);
  return std::max(bytes_outside_heap(), own) - own;
}

}  // namespace

int64_t NativeGrowth::check_if_due(Thread& thread) {
  const int64_t now = os::monotonic_nanos();
  if (next_check_ == 0) next_check_ = now + kSteadyPeriodNanos;
  if (now < next_check_) return next_check_;

  // What the cleaners have freed stays with `malloc`. If it counted towards the baseline, each
  // cycle would allow more garbage than the last.
  const bool takes_baseline = std::exchange(are_cleaners_running_, false);
  size_t bytes = 0;
  {
    const BlockedScope blocked{thread};
    if (takes_baseline) malloc_trim(0);
    bytes = native_bytes();
  }
  if (takes_baseline) baseline_bytes_ = bytes;
  // A large array counts as heap before it is touched, so one low reading means little.
  if (bytes < baseline_bytes_) baseline_bytes_ -= (baseline_bytes_ - bytes) / 16;

  const uint64_t full_collections = last_collection(Collector::kFull).count;
  const bool has_just_collected =
      std::exchange(full_collections_, full_collections) != full_collections;
  if (awaited_cycle_ == 0 &&
      bytes > baseline_bytes_ + std::max(kLeastGrowthBytes, baseline_bytes_ / 4)) {
    // A full collection has found the dead owners as well as a cycle would.
    are_cleaners_running_ = has_just_collected;
    if (!has_just_collected) awaited_cycle_ = gc.old_cycle.begun_count() + 1;
  }
  if (gc.old_cycle.begun_count() < awaited_cycle_) {
    gc.old_cycle.request(Cause::kExternalResources);
  } else if (awaited_cycle_ != 0 && gc.old_cycle.ended_count() >= awaited_cycle_) {
    awaited_cycle_ = 0;
    are_cleaners_running_ = true;
  }

  const bool is_growing = bytes > std::exchange(last_bytes_, bytes) + kNoticeableBytes;
  const bool is_busy = is_growing || awaited_cycle_ != 0 || are_cleaners_running_;
  return next_check_ = now + (is_busy ? kGrowingPeriodNanos : kSteadyPeriodNanos);
}

}  // namespace bromo::heap
