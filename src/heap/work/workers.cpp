#include "heap/work/workers.h"

#include <pthread.h>

#include <algorithm>

#include "base/mutex.h"
#include "base/options/options.h"
#include "base/os/os_thread.h"
#include "heap/work/work_log.h"
#include "layout/objects/region.h"
#include "threads/recorder_hooks.h"
#include "threads/safepoint.h"

namespace bromo::heap {
namespace {

constexpr size_t kMaxWorkers = 32;
// Each worker leaves a few regions partly filled, which a small heap cannot afford.
constexpr size_t kRegionsPerWorker = 32;

constexpr int64_t kSoloNanos = 300'000;
constexpr int64_t kNapNanos = 30'000;
constexpr uint32_t kYieldsBeforeNaps = 50;

// The thread that offers the job is worker 0.
using Job = FunctionRef<void(uint32_t worker)>;

struct Helpers {
  Mutex mutex;
  ConditionVariable job_offered;
  ConditionVariable all_returned;
  const Job* job = nullptr;
  uint64_t offer = 0;  // Counts the jobs, so that no helper runs one twice.
  uint32_t wanted = 0;
  uint32_t started = 0;
  uint32_t joined = 0;
  uint32_t working = 0;
};

constinit Helpers helpers;

void* help(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "Collector help");
  enlist_collector_thread(CollectorThreads::kHelpers);
  uint64_t last_offer = 0;
  helpers.mutex.lock();
  for (;;) {
    while (helpers.job == nullptr || helpers.offer == last_offer ||
           helpers.joined >= helpers.wanted) {
      helpers.job_offered.wait(helpers.mutex);
    }
    last_offer = helpers.offer;
    const Job& job = *helpers.job;
    const uint32_t worker = ++helpers.joined;
    ++helpers.working;
    helpers.mutex.unlock();
    job(worker);
    helpers.mutex.lock();
    if (--helpers.working == 0) helpers.all_returned.notify_one();
  }
}

// If the system refuses a thread, the others do its share.
void start_helpers() {
  while (helpers.started < helpers.wanted && os::start_thread(kCollectorStackBytes, help))
    ++helpers.started;
}

// The caller never waits for a helper that has not yet been scheduled, so a job must share out its
// work as the workers ask for it.
void run_job(uint32_t workers, Job work) {
  const bool is_recorded = recorder_is_awake() && world_is_stopped();
  const auto timed = [&](uint32_t worker) {
    const int64_t start = os::monotonic_nanos();
    work(worker);
    recorder_hooks.pause_work_ended(worker, start);
  };
  const Job job = is_recorded ? Job{timed} : work;
  {
    const MutexLock lock{helpers.mutex};
    helpers.job = &job;
    helpers.wanted = workers - 1;
    helpers.joined = 0;
    ++helpers.offer;
  }
  if (workers > 1) helpers.job_offered.notify_all();
  start_helpers();
  job(0);

  const MutexLock lock{helpers.mutex};
  helpers.job = nullptr;
  while (helpers.working != 0) helpers.all_returned.wait(helpers.mutex);
}

}  // namespace

uint32_t worker_count() {
  const size_t useful = std::min<size_t>(options().processor_count,
                                         regions_for(options().max_heap_bytes) / kRegionsPerWorker);
  return static_cast<uint32_t>(std::clamp<size_t>(useful, 1, kMaxWorkers));
}

uint32_t shard_count(uint32_t most) {
  constexpr uint32_t kProcessorsPerShard = 4;
  return std::clamp(options().processor_count / kProcessorsPerShard, 1U, most);
}

void run_in_parallel(size_t count, FunctionRef<void(size_t, uint32_t)> task) {
  const WorkTimer section{WorkTimer::Part::kShared};
  size_t next = 0;
  run_job(count > 1 ? worker_count() : 1, [&](uint32_t worker) {
    const WorkTimer share{WorkTimer::Part::kShare};
    for (size_t index = fetch_add(next, 1); index < count; index = fetch_add(next, 1)) {
      task(index, worker);
    }
  });
}

Progress run_with_helpers(const TimeSlice& slice, FunctionRef<Progress(const TimeSlice&)> untimed) {
  const WorkTimer section{WorkTimer::Part::kShared};
  const auto work = [&](const TimeSlice& part) {
    const WorkTimer share{WorkTimer::Part::kShare};
    return untimed(part);
  };
  if (slice.workers == 1) return work(slice);
  Progress progress =
      work({slice.thread, std::min(slice.deadline, os::deadline_after(kSoloNanos))});
  if (progress != Progress::kMade || slice.is_over()) return progress;

  run_job(slice.workers, [&](uint32_t worker) {
    Progress mine = work(slice);
    for (uint32_t tries = 0; mine == Progress::kTaken && !slice.is_over(); ++tries) {
      tries < kYieldsBeforeNaps ? os::yield() : nap();
      mine = work(slice);
    }
    if (worker == 0) progress = mine;
  });
  // A helper may have been the last to hold work, and have left some behind.
  return progress == Progress::kTaken ? Progress::kMade : progress;
}

void nap() {
  uint32_t never_woken = 0;
  os::futex_wait(never_woken, 0, os::deadline_after(kNapNanos));
}

}  // namespace bromo::heap
