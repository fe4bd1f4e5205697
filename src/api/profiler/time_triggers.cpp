#include <dirent.h>

#include <map>
#include <set>

#include "api/profiler/triggers.h"
#include "api/sampler/signals.h"
#include "base/os/os.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"

namespace bromo::profiler {
namespace {

constexpr int64_t kUsualTickNanos = 10 * os::kNanosPerMilli;

class CpuTime final : public Trigger {
 public:
  explicit CpuTime(int64_t interval_nanos) : timers_{sampler::Client::kProfiler, interval_nanos} {
    follow_threads();
  }

  // Nothing announces the threads that are not Java's.
  void tick(Thread& /*thread*/) override {
    const int64_t started = runtime::thread_counts().started;
    if (std::exchange(started_threads_, started) != started || os::monotonic_nanos() > next_look_) {
      follow_threads();
    }
  }

 private:
  void follow_threads() {
    next_look_ = os::deadline_after(os::kNanosPerSecond / 4);
    DIR* tasks = opendir("/proc/self/task");
    if (tasks == nullptr) return;
    std::set<int> ids;
    while (const dirent* task = readdir(tasks)) {
      if (const int id = std::atoi(task->d_name)) timers_.add(*ids.insert(id).first);
    }
    closedir(tasks);
    timers_.remove_if([&](int id) { return !ids.contains(id); });
  }

  sampler::CpuTimers timers_;
  int64_t started_threads_ = 0;
  int64_t next_look_ = 0;
};

// A thread that waits is read where it stands: a signal would cut its system call short.
class WallTime final : public Trigger {
 public:
  explicit WallTime(int64_t interval_nanos) : interval_nanos_{interval_nanos} {}

  int64_t tick_nanos() const override { return interval_nanos_; }

  void tick(Thread& self) override {
    const ThreadListScope list{self};
    for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
      if (thread == &self || load_acquire(thread->carrier_thread).is_null()) continue;
      names_[thread->os_id] = runtime::thread_name_of(thread->carrier_thread);
      if (load_acquire(thread->state) == ThreadState::kRunning) {
        sampler::interrupt_for_sample(thread->os_id);
      } else if (Sample* sample = sample_queue().claim(1)) {
        const ThreadStop stop{self, *thread};

        sample->take_stack(*thread, nullptr, sample_queue().style());
        sampler::SampleQueue::submit(*sample);
      }
    }
  }

  // The VM's service threads have no Java frames, and would only wait.
  void complete(Sample& sample) override {
    sample.set_thread_name(names_[sample.os_id]);
    if (sample.stack.frame_count == 0) sample.weight = 0;
  }

 private:
  int64_t interval_nanos_;
  std::map<int, std::string> names_;
};

}  // namespace

int64_t Trigger::tick_nanos() const { return kUsualTickNanos; }

std::unique_ptr<Trigger> sample_cpu_time(int64_t interval_nanos) {
  return install_handler(sampler::Client::kProfiler) ? std::make_unique<CpuTime>(interval_nanos)
                                                     : nullptr;
}

std::unique_ptr<Trigger> sample_wall_time(int64_t interval_nanos) {
  return install_handler(sampler::Client::kProfiler) ? std::make_unique<WallTime>(interval_nanos)
                                                     : nullptr;
}

}  // namespace bromo::profiler
