#include "heap/workers.h"

#include <pthread.h>

#include <algorithm>

#include "base/options.h"
#include "heap/regions.h"

namespace bromo::heap {
namespace {

// Each worker leaves a few regions partly filled, which a small heap cannot afford.
constexpr size_t kRegionsPerWorker = 32;

struct Helpers {
  Mutex mutex;
  ConditionVariable job_offered;
  ConditionVariable all_returned;
  const Job* job = nullptr;
  uint64_t offer = 0;  // Counts the jobs, so that no helper runs one twice.
  uint32_t started = 0;
  uint32_t joined = 0;
  uint32_t working = 0;
};

constinit Helpers helpers;

void* help(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "Collector");
  uint64_t last_offer = 0;
  helpers.mutex.lock();
  for (;;) {
    while (helpers.job == nullptr || helpers.offer == last_offer ||
           helpers.joined + 1 >= worker_count()) {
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
  pthread_t thread{};
  while (helpers.started + 1 < worker_count() &&
         pthread_create(&thread, nullptr, help, nullptr) == 0) {
    pthread_detach(thread);
    ++helpers.started;
  }
}

}  // namespace

uint32_t worker_count() {
  const size_t useful =
      std::min<size_t>(options().processor_count, regions.capacity() / kRegionsPerWorker);
  return static_cast<uint32_t>(std::clamp<size_t>(useful, 1, kMaxWorkers));
}

void recruit_helpers(const Job& job) {
  {
    const MutexLock lock{helpers.mutex};
    helpers.job = &job;
    helpers.joined = 0;
    ++helpers.offer;
  }
  helpers.job_offered.notify_all();
  start_helpers();
}

void dismiss_helpers() {
  const MutexLock lock{helpers.mutex};
  helpers.job = nullptr;
  while (helpers.working != 0) helpers.all_returned.wait(helpers.mutex);
}

void run_in_parallel(size_t count, FunctionRef<void(size_t, uint32_t)> task) {
  size_t next = 0;
  const auto work = [&](uint32_t worker) {
    for (size_t index = fetch_add(next, 1); index < count; index = fetch_add(next, 1)) {
      task(index, worker);
    }
  };
  const Job job{work};
  if (count > 1) recruit_helpers(job);
  work(0);
  dismiss_helpers();
}

}  // namespace bromo::heap
