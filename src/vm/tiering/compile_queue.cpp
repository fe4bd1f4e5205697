#include "vm/tiering/compile_queue.h"

#include <pthread.h>

#include <algorithm>
#include <cstring>

#include "base/options/options.h"
#include "base/os/os.h"
#include "base/os/os_thread.h"
#include "base/printable.h"
#include "code/installer.h"
#include "heap/roots/root_table.h"
#include "optimizer/optimizer.h"
#include "runtime/compilation_statistics.h"
#include "runtime/optimizer_gate.h"
#include "threads/blocking_mutex.h"
#include "threads/recorder_hooks.h"
#include "vm/tiering/promotion.h"
#include "vm/tiering/top_tier.h"
#include "vm/tiering/warm_start.h"

namespace bromo::vm {
namespace {

constexpr size_t kVmThreadStackBytes = 16 * kMiB;

// A call counts for as much as this many loop iterations.
constexpr uint32_t kIterationsPerCall = 4;

struct Task {
  Method* method;
  int32_t osr_bci;
  Tier goal;    // kStandard or kTop.
  Ref* mirror;  // Keeps the method's class loaded.
  int64_t queued_nanos;
  uint32_t queued_work;
  bool is_running = false;
};

// The count wraps around; only differences mean anything.
uint32_t work_done(const Method& method) {
  const Profile* profile = method.profile;
  if (profile == nullptr) return 0;
  const uint32_t iterations =
      load_relaxed(profile->loops_granted) - load_relaxed(method.loop_countdown);
  return profiled_calls(method) * kIterationsPerCall + iterations;
}

// How hard the program has run the method while it waited. Compiling the hottest first matters most
// when the queue is long, which is all through the warm-up of a large program.
double heat(const Task& task, int64_t now) {
  constexpr int32_t kHeadStart = 200;
  const auto work = static_cast<int32_t>(work_done(*task.method) - task.queued_work);
  return static_cast<double>(std::max(work, 0) + int64_t{kHeadStart}) /
         static_cast<double>(now - task.queued_nanos + os::kNanosPerMilli);
}

bool has_reached(Tier goal, const Method& method, int32_t osr_bci) {
  if (goal == Tier::kStandard) return has_code(method, osr_bci);
  const Code* code = load_acquire(method.optimized_code);
  return code != nullptr && code->tier == Tier::kTop;
}

void compile(Thread& thread, const Task& task) {
  const HandleScope scope{thread};
  const runtime::OptimizerGate gate{thread, runtime::OptimizerGate::Purpose::kCompile};
  if (tool_hooks.traces_calls || task.method->probes != nullptr) return;
  if (has_reached(task.goal, *task.method, task.osr_bci) ||
      cache::install_cached_code(thread, *task.method, task.osr_bci, task.goal) ==
          cache::CachedCode::kInstalled) {
    return;
  }
  const int64_t start = os::monotonic_nanos();
  const Code* code = task.goal == Tier::kTop
                         ? compile_for_top_tier(thread, *task.method)
                         : optimizer::compile(thread, *task.method, task.osr_bci);
  runtime::count_compilation(*task.method, task.osr_bci, code, os::monotonic_nanos() - start);
  notify_recorder(recorder_hooks.compiled, thread, *task.method, task.osr_bci, code, start);
}

class CompileQueue {
 public:
  void add(Thread& thread, Method& method, int32_t osr_bci, Tier goal, bool wait) {
    const BlockingLock lock{thread, mutex_};
    if (find(method, osr_bci) == tasks_.end() && !has_reached(goal, method, osr_bci)) {
      tasks_.push_back({&method, osr_bci, goal, heap::vm_roots.add(method.keeper().mirror),
                        os::monotonic_nanos(), work_done(method)});
      if (osr_bci == kNotOsr) store_relaxed(method.is_queued, true);
      wake_or_start_compiler();
      runtime::count_queue_change(tasks_.size());
    }
    while (wait && threads_ != 0 && find(method, osr_bci) != tasks_.end()) lock.wait(finished_);
  }

  void work(Thread& thread) {
    while (true) {
      const Task task = take(thread);
      compile(thread, task);
      finish(thread, task);
    }
  }

  std::string describe(Thread& thread) {
    const BlockingLock lock{thread, mutex_};
    std::string running;
    std::string waiting;
    for (const Task& task : tasks_) {
      (task.is_running ? running : waiting) +=
          format("  {}{} ({} bytes)\n", printable(task.method->full_name()),
                 task.osr_bci == kNotOsr ? "" : format(" @ {}", task.osr_bci),
                 task.method->bytecode_length);
    }
    return format("Current compiles:\n{}\nOptimizer compile queue:\n{}", running,
                  waiting.empty() ? "Empty\n" : waiting);
  }

 private:
  std::vector<Task>::iterator find(const Method& method, int32_t osr_bci) {
    return std::find_if(tasks_.begin(), tasks_.end(), [&](const Task& task) {
      return task.method == &method && task.osr_bci == osr_bci;
    });
  }

  void wake_or_start_compiler();

  Task* hottest_waiting() {
    const int64_t now = os::monotonic_nanos();
    Task* hottest = nullptr;
    double highest = -1;
    for (Task& task : tasks_) {
      if (const double each = heat(task, now); !task.is_running && each > highest) {
        hottest = &task;
        highest = each;
      }
    }
    return hottest;
  }

  Task take(Thread& thread) {
    const BlockingLock lock{thread, mutex_};
    Task* task = nullptr;
    ++idle_threads_;
    while ((task = hottest_waiting()) == nullptr) lock.wait(added_);
    --idle_threads_;
    task->is_running = true;
    return *task;
  }

  void finish(Thread& thread, const Task& task) {
    const BlockingLock lock{thread, mutex_};
    tasks_.erase(find(*task.method, task.osr_bci));
    if (task.osr_bci == kNotOsr) store_relaxed(task.method->is_queued, false);
    heap::vm_roots.remove(task.mirror);
    runtime::count_queue_change(tasks_.size());
    finished_.notify_all();
  }

  Mutex mutex_;
  ConditionVariable added_;
  ConditionVariable finished_;
  std::vector<Task> tasks_;
  uint32_t threads_ = 0;
  uint32_t idle_threads_ = 0;
};

CompileQueue& queue() {
  static auto* const instance = new CompileQueue;
  return *instance;
}

void CompileQueue::wake_or_start_compiler() {
  if (idle_threads_ == 0 && threads_ < runtime::most_compiler_threads()) {
    // If the system refuses, the next request tries again.
    const bool has_started =
        start_vm_thread("Optimizer", [](Thread& thread) { queue().work(thread); });
    if (has_started) runtime::count_compiler_thread();
    if (has_started && ++threads_ == 1) {
      start_cache_writer();
      start_promoting();
    }
  }
  added_.notify_one();
}

}  // namespace

bool has_code(const Method& method, int32_t osr_bci) {
  return osr_bci == kNotOsr ? load_acquire(method.optimized_code) != nullptr
                            : code::find_osr_code(method, static_cast<Bci>(osr_bci)) != nullptr;
}

void request_optimization(Thread& thread, Method& method, int32_t osr_bci, bool wait) {
  const bool is_stressed =
      options().stress_top_tier && osr_bci == kNotOsr && may_enter_top_tier(method);
  queue().add(thread, method, osr_bci, is_stressed ? Tier::kTop : Tier::kStandard, wait);
}

void request_top_tier(Thread& thread, Method& method) {
  queue().add(thread, method, kNotOsr, Tier::kTop, false);
}

std::span<const commands::Command> queue_commands() {
  static constexpr commands::Command kCommands[] = {
      {"Compiler.queue", "List the methods that wait for the optimizer.", "Low",
       [](Thread& thread, const commands::Arguments&) -> Throws<std::string> {
         return queue().describe(thread);
       }}};
  return kCommands;
}

bool start_vm_thread(const char* name, void (*body)(Thread&)) {
  struct Start {
    const char* name;
    void (*body)(Thread&);
  };
  const auto run = [](void* argument) -> void* {
    const Start start = *std::unique_ptr<Start>{static_cast<Start*>(argument)};
    pthread_setname_np(pthread_self(), start.name);
    Thread& thread = Thread::attach();
    thread.is_daemon = true;
    start.body(thread);
    thread.detach();
    return nullptr;
  };
  auto* start = new Start{name, body};
  if (os::start_thread(kVmThreadStackBytes, run, start)) return true;
  delete start;
  return false;
}

}  // namespace bromo::vm
