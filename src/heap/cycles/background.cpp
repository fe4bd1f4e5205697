// The thread that collects while the program runs, and looks after the process's size when there is
// nothing to collect. Without it, the threads that allocate do all the collecting.
#include <pthread.h>

#include "base/log/log.h"
#include "base/os/os_thread.h"
#include "heap/cycles/collector.h"
#include "heap/cycles/collector_state.h"
#include "heap/cycles/footprint.h"
#include "heap/cycles/native_growth.h"
#include "heap/policy/statistics.h"
#include "heap/space/pretouch.h"
#include "heap/work/wakeups.h"
#include "heap/work/work_log.h"
#include "heap/work/workers.h"

namespace bromo::heap {
namespace {

// The collector leaves most processors to the program, and takes more once the program has to wait
// for it.
uint32_t concurrent_workers() {
  const bool is_behind = gc.sizing.pressure(gc.evacuation.is_active()) != 0;
  return std::max(1U, worker_count() / (is_behind ? 2 : 4));
}

// Cycles follow each other, but the program gets as much time as their pauses have taken.
void begin_stress_cycle(Thread& thread) {
  static constinit int64_t earlier_nanos = 0;
  const int64_t total_nanos = total_delay_nanos();
  const int64_t deadline = os::deadline_after(os::kNanosPerMilli + total_nanos -
                                              std::exchange(earlier_nanos, total_nanos));
  sleep_until_woken(thread, wakeup_count(), deadline);
  gc.old_cycle.request(Cause::kStress);
}

void* run(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "Collector");
  enlist_collector_thread(CollectorThreads::kBackground);
  Thread& thread = Thread::attach();
  Footprint footprint;
  NativeGrowth native_growth;
  for (;; thread.poll()) {
    const uint32_t seen = wakeup_count();
    const int64_t next_check =
        std::min(footprint.check_if_due(thread), native_growth.check_if_due(thread));
    const int64_t end_of_slice = std::min(next_check, pretouch_regions_if_wanted(thread));
    const Progress progress = help_collect(thread, end_of_slice, concurrent_workers());
    if (progress == Progress::kTaken) {
      const BlockedScope blocked{thread};
      nap();
    } else if (progress == Progress::kDone && options().stress_concurrent_cycles) {
      begin_stress_cycle(thread);
    } else if (progress == Progress::kDone) {
      sleep_until_woken(thread, seen, next_check);
    }
  }
}

}  // namespace

void start_background_thread() {
  if (!os::start_thread(kCollectorStackBytes, run)) {
    log(LogTag::kGc,
        "The collector has no thread of its own, so the program's threads do all its work");
  }
}

}  // namespace bromo::heap
