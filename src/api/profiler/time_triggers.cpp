// A thread samples itself, in a signal handler, at whatever instruction it has reached.
#include <dirent.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>
#include <map>
#include <random>

#include "api/profiler/samples.h"
#include "api/profiler/triggers.h"
#include "base/os/os.h"
#include "runtime/threads/java_threads.h"
#include "target/signal_context.h"
#include "threads/safepoint.h"

namespace bromo::profiler {
namespace {

constexpr int64_t kUsualTickNanos = 10 * os::kNanosPerMilli;

// The handler stays installed, because a signal may still be on its way when sampling ends.
constinit bool is_sampling = false;

void take_sample(int /*signal*/, siginfo_t* info, void* raw_context) {
  if (!load_acquire(is_sampling)) return;
  const bool is_cpu_time = info->si_code == SI_TIMER;
  Sample* sample = claim_sample(is_cpu_time ? 1 + info->si_overrun : 1);
  if (sample == nullptr) return;

  const SignalContext context{raw_context};
  const StackRegisters registers = context.stack_registers();
  if (const Thread* thread = Thread::current()) sample->take_stack(*thread, &registers);
  if (code_at(registers.pc) == nullptr) sample->native_pc = registers.pc;
  if (sample->frame_count == 0) {
    const int saved_errno = errno;
    prctl(PR_GET_NAME, sample->root);
    errno = saved_errno;
  }
  submit_sample(*sample);
}

bool install_handler() {
  struct sigaction action{};
  if (sigaction(SIGPROF, nullptr, &action) != 0) return false;
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
    return action.sa_sigaction == take_sample;
  }
  action.sa_sigaction = take_sample;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  return sigaction(SIGPROF, &action, nullptr) == 0;
}

timespec to_timespec(int64_t nanos) {
  return {nanos / os::kNanosPerSecond, nanos % os::kNanosPerSecond};
}

// A timer for each thread. The signals of one timer for the process would merge on a busy machine.
class CpuTime final : public Trigger {
 public:
  explicit CpuTime(int64_t interval_nanos) : interval_nanos_{interval_nanos} {
    store_release(is_sampling, true);
    follow_threads();
  }

  ~CpuTime() override {
    store_release(is_sampling, false);
    for (const auto& [id, timer] : timers_) timer_delete(timer);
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
    std::map<int, timer_t> earlier = std::exchange(timers_, {});
    while (const dirent* task = readdir(tasks)) {
      const int id = std::atoi(task->d_name);
      if (id != 0 && timers_.insert(earlier.extract(id)).position == timers_.end()) start_timer(id);
    }
    closedir(tasks);
    for (const auto& [id, timer] : earlier) timer_delete(timer);
  }

  void start_timer(int id) {
    sigevent event{.sigev_signo = SIGPROF, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = id;
    timer_t timer{};
    const clockid_t clock = os::thread_cpu_clock(id, os::CpuTime::kUserAndSystem);
    if (timer_create(clock, &event, &timer) != 0) return;
    // With a random start, a thread that runs for less than the interval gets its fair chance.
    const int64_t first = 1 + static_cast<int64_t>(random_()) % interval_nanos_;
    const itimerspec schedule{to_timespec(interval_nanos_), to_timespec(first)};
    if (timer_settime(timer, 0, &schedule, nullptr) == 0) {
      timers_[id] = timer;
    } else {
      timer_delete(timer);  // Its thread has ended.
    }
  }

  int64_t interval_nanos_;
  std::map<int, timer_t> timers_;
  int64_t started_threads_ = 0;
  int64_t next_look_ = 0;
  std::minstd_rand random_;
};

// A thread that waits is read where it stands: a signal would cut its system call short.
class WallTime final : public Trigger {
 public:
  explicit WallTime(int64_t interval_nanos) : interval_nanos_{interval_nanos} {
    store_release(is_sampling, true);
  }
  ~WallTime() override { store_release(is_sampling, false); }

  int64_t tick_nanos() const override { return interval_nanos_; }

  void tick(Thread& self) override {
    const ThreadListScope list{self};
    for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
      if (thread == &self || load_acquire(thread->carrier_thread).is_null()) continue;
      names_[thread->os_id] = runtime::thread_name_of(thread->carrier_thread);
      if (load_acquire(thread->state) == ThreadState::kRunning) {
        tgkill(getpid(), thread->os_id, SIGPROF);
      } else if (Sample* sample = claim_sample(1)) {
        const ThreadStop stop{self, *thread};
        sample->take_stack(*thread, nullptr);
        submit_sample(*sample);
      }
    }
  }

  // The VM's service threads have no Java frames, and would only wait.
  void complete(Sample& sample) override {
    sample.set_root(names_[sample.os_id]);
    if (sample.frame_count == 0) sample.weight = 0;
  }

 private:
  int64_t interval_nanos_;
  std::map<int, std::string> names_;
};

}  // namespace

int64_t Trigger::tick_nanos() const { return kUsualTickNanos; }

std::unique_ptr<Trigger> sample_cpu_time(int64_t interval_nanos) {
  return install_handler() ? std::make_unique<CpuTime>(interval_nanos) : nullptr;
}

std::unique_ptr<Trigger> sample_wall_time(int64_t interval_nanos) {
  return install_handler() ? std::make_unique<WallTime>(interval_nanos) : nullptr;
}

}  // namespace bromo::profiler
