#include "heap/cycles/allocation_failure.h"

#include "base/log/log.h"
#include "heap/cycles/collector.h"
#include "heap/cycles/collector_state.h"
#include "heap/policy/statistics.h"
#include "heap/space/memory_limit.h"
#include "heap/work/wakeups.h"
#include "heap/work/workers.h"

namespace bromo::heap {
namespace {

// The pacing at a pressure of one half. It is about the cost of allocating, for a thread that does
// little else.
constexpr double kPacingNanosPerByte = 0.5;
constexpr int64_t kShortestHelpNanos = 100'000;
constexpr int64_t kLongestHelpNanos = 500'000;
constexpr uint32_t kStressCollectionsPerFull = 32;

constinit StressTrigger stress_choice{1};

// Sleeping leaves the processor to the thread that has the work. Returns false if there is no
// collection.
bool help_or_wait(Thread& thread, int64_t deadline) {
  const Progress progress = help_collect(thread, deadline);
  if (progress == Progress::kTaken) {
    const BlockedScope blocked{thread};
    nap();
  }
  thread.poll();
  return progress != Progress::kDone;
}

// The thread works for the collector for as long as the condition holds.
void help_while(Thread& thread, FunctionRef<bool()> condition) {
  while (condition()) help_or_wait(thread, os::deadline_after(kShortestHelpNanos));
}

// An allocation stall: like `help_while`, for a thread that would rather have gone on.
void stall_while(Thread& thread, FunctionRef<bool()> condition) {
  if (!condition()) return;
  const int64_t start = record_holdup_start(Holdup::kStall);
  help_while(thread, condition);
  const int64_t end = record_holdup_end(Holdup::kStall);
  log(LogTag::kGcPause, "Stall {:.3f}ms", os::to_millis(end - start));
}

// The condition that a whole old cycle is still awaited, which also asks for one. A cycle that is
// under way may have begun before the garbage was made, so it does not count.
auto awaits_old_cycle(Cause cause) {
  return [cause, wanted = gc.old_cycle.begun_count() + 1] {
    if (gc.old_cycle.ended_count() >= wanted) return false;
    gc.old_cycle.request(cause);
    return true;
  };
}

void stall_for_old_cycle(Thread& thread, Cause cause, FunctionRef<bool()> is_still_needed) {
  const auto awaits_cycle = awaits_old_cycle(cause);
  stall_while(thread, [&] { return is_still_needed() && awaits_cycle(); });
}

// Once the request has a grant, the thread must reach no safepoint.
class Request {
 public:
  Request(Thread& thread, size_t bytes, Placement placement)
      : thread_{thread}, bytes_{bytes}, placement_{placement} {}

  Grant meet() {
    if (options().stress_collect && try_stress_full_collection()) return grant_;
    do {
      if (!try_young_collections() && !try_old_cycle()) try_full_collections();
    } while (!grant_ && wait_for_larger_allowance(thread_));
    return grant_;
  }

 private:
  bool try_reserve() {
    if (!grant_) grant_ = mutator_space.reserve(thread_, bytes_, placement_);
    return static_cast<bool>(grant_);
  }

  bool try_stress_full_collection() {
    if (!mutator_space.stress_is_due() ||
        stress_choice.next_random() % kStressCollectionsPerFull != 0) {
      return false;
    }
    collect(thread_, Cause::kStress);
    return try_reserve();
  }

  // Other threads may use up what a collection has freed. That calls for another young collection,
  // not a harder one.
  bool try_young_collections() {
    for (bool has_collected = false;;) {
      stall_while(thread_, [&] { return !try_reserve() && gc.evacuation.is_active(); });
      if (grant_) return true;
      const ThreadListScope turn{thread_};
      if (try_reserve()) return true;
      if (gc.evacuation.is_active()) continue;
      if (has_collected && !mutator_space.lacks_only_budget(bytes_)) return false;
      collect_young(thread_, mutator_space.stress_is_due() ? Cause::kStress : Cause::kAllocation);
      has_collected = true;
    }
  }

  // In a heap that is all but full, only full collections can tell when to give up.
  bool try_old_cycle() {
    if (gc.sizing.is_nearly_full() || regions_for(bytes_) >= regions.allowance()) return false;
    stall_for_old_cycle(thread_, Cause::kAllocation,
                        [&] { return !try_reserve() && !mutator_space.lacks_only_budget(bytes_); });
    return grant_ || (mutator_space.lacks_only_budget(bytes_) && try_young_collections());
  }

  // The request is met before the world runs again, so no other thread can take the space first.
  void try_full_collections() {
    const ThreadListScope turn{thread_};
    if (try_reserve()) return;
    const WorldStop stop{thread_, "full collections"};
    for (const Cause cause : {Cause::kAllocation, Cause::kLastResort}) {
      collect(thread_, cause);
      if (!gc.sizing.is_thrashing() && try_reserve()) return;
    }
    // Moving large objects fills their trimmed ends for a while, so it is done only if it can help.
    if (!gc.sizing.is_thrashing() && regions.free_count() > regions_for(bytes_)) {
      collect(thread_, Cause::kFragmentation);
      if (try_reserve()) return;
    }
    if (!gc.sizing.is_thrashing() && placement_ == Placement::kYoung)
      grant_ = mutator_space.reserve_remainder(thread_, bytes_);
    if (!grant_) gc.sizing.forgive_thrashing();
  }

  Thread& thread_;
  size_t bytes_;
  Placement placement_;
  Grant grant_;
};

}  // namespace

void pace(Thread& thread, size_t allocated_bytes) {
  const double pressure = gc.sizing.pressure(gc.evacuation.is_active());
  if (pressure == 0) return;
  thread.pacing_debt_nanos += static_cast<int64_t>(static_cast<double>(allocated_bytes) *
                                                   kPacingNanosPerByte * pressure / (1 - pressure));
  if (thread.pacing_debt_nanos < kShortestHelpNanos) return;
  const int64_t deadline =
      os::deadline_after(std::min(std::exchange(thread.pacing_debt_nanos, 0), kLongestHelpNanos));
  while (help_or_wait(thread, deadline) && os::monotonic_nanos() < deadline &&
         gc.sizing.pressure(gc.evacuation.is_active()) != 0) {
  }
}

Grant collect_and_reserve(Thread& thread, size_t bytes, Placement placement) {
  return Request{thread, bytes, placement}.meet();
}

void collect_old(Thread& thread, Cause cause) { help_while(thread, awaits_old_cycle(cause)); }

void collect_if_metadata_has_grown(Thread& thread) {
  if (gc.sizing.metadata_growth() <= 1) return;
  gc.old_cycle.request(Cause::kMetadataGrowth);
  wake_background();
  stall_for_old_cycle(thread, Cause::kMetadataGrowth,
                      [] { return gc.sizing.metadata_growth() > 2; });
}

}  // namespace bromo::heap
