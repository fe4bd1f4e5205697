#include "api/profiler/session.h"

#include "api/launch.h"
#include "api/profiler/call_tree.h"
#include "api/profiler/triggers.h"
#include "base/options/options.h"
#include "base/options/vm_output.h"
#include "base/os/output_file.h"
#include "base/text.h"
#include "runtime/entries/thread_lifecycle.h"
#include "runtime/threads/java_threads.h"
#include "threads/blocking_mutex.h"

namespace bromo::profiler {
namespace {

constexpr int64_t kMaxHertz = 1000;
constexpr uint32_t kMaxFrames = 2000;

struct Session {
  void collect_samples() {
    tree.add_lost(sample_queue().drain([&](Sample& sample) {
      trigger->complete(sample);
      if (sample.weight != 0) tree.add(sample);
    }));
  }

  void end_sampling() {
    if (trigger != nullptr) collect_samples();
    trigger.reset();
    sample_queue().close();
  }

  Plan plan;
  std::unique_ptr<Trigger> trigger;  // Null once sampling has ended.
  std::string whole_run_path;        // Such a session ends only with the VM.
  int64_t start_nanos = os::monotonic_nanos();
  CallTree tree;
};

constinit Mutex mutex;  // Guards these two.
constinit Session* session = nullptr;
constinit bool has_thread = false;

// How long to wait for the next step; 0 if there is none.
int64_t step(Thread& thread) {
  const BlockingLock lock{thread, mutex};
  if (session != nullptr && os::monotonic_nanos() >= session->plan.deadline)
    session->end_sampling();
  has_thread = session != nullptr && session->trigger != nullptr;
  if (!has_thread) return 0;
  session->trigger->tick(thread);
  session->collect_samples();
  return session->trigger->tick_nanos();
}

void run_steps(Thread& thread) {
  int64_t next = os::monotonic_nanos();
  while (const int64_t pause = step(thread)) {
    next = std::max(next + pause, os::monotonic_nanos());
    const BlockedScope blocked{thread};
    while (os::monotonic_nanos() < next) thread.wakeup.park(next);
  }
}

Throws<void> open_session(Thread& thread, const Plan& plan, std::string whole_run_path) {
  if (plan.event != "cpu" && plan.event != "wall" && plan.event != "alloc") {
    return thread.raise(Error::kIllegalArgument, "The event must be cpu, wall or alloc, not '{}'.",
                        plan.event);
  }
  if (plan.hertz < 1 || plan.hertz > kMaxHertz) {
    return thread.raise(Error::kIllegalArgument, "The rate must be from 1 to {} Hz.", kMaxHertz);
  }
  const BlockingLock lock{thread, mutex};
  if (session != nullptr && session->trigger != nullptr) {
    return thread.raise(Error::kIllegalState, "A profile is being taken already.");
  }
  if (!has_thread && !runtime::start_service_thread(thread, "Profiler", run_steps)) {
    return thread.thrown();
  }
  has_thread = true;

  sample_queue().open(
      {.max_frames = kMaxFrames, .keeps_hidden_frames = false, .keeps_carrier_frames = true});
  const int64_t interval = os::kNanosPerSecond / plan.hertz;
  std::unique_ptr<Trigger> trigger = plan.event == "cpu"    ? sample_cpu_time(interval)
                                     : plan.event == "wall" ? sample_wall_time(interval)
                                                            : sample_allocations();
  if (trigger == nullptr)
    return thread.raise(Error::kIllegalState, "Another profiler uses SIGPROF.");
  delete std::exchange(session, new Session{plan, std::move(trigger), std::move(whole_run_path)});
  return {};
}

// The caller holds the lock.
std::string close_session(Format style) {
  const std::unique_ptr<Session> ended{std::exchange(session, nullptr)};
  ended->end_sampling();
  if (style == Format::kCollapsedStacks) return ended->tree.to_collapsed_stacks();

  const Plan& plan = ended->plan;
  const int64_t nanos = std::min(os::monotonic_nanos(), plan.deadline) - ended->start_nanos;
  const std::string command = api::startup_property("sun.java.command");
  const std::string title = format("{} of {} over {:.1f} s",
                                   plan.event == "cpu"    ? "CPU time"
                                   : plan.event == "wall" ? "Wall time"
                                                          : "Allocations",
                                   command.substr(0, command.find(' ')),
                                   static_cast<double>(nanos) / os::kNanosPerSecond);
  return ended->tree.to_flame_graph(title, plan.event == "alloc" ? "bytes" : "samples");
}

}  // namespace

Throws<void> start(Thread& thread, const Plan& plan) { return open_session(thread, plan, ""); }

Throws<std::string> stop(Thread& thread, Format style) {
  const BlockingLock lock{thread, mutex};
  if (session == nullptr) return thread.raise(Error::kIllegalState, "No profile is being taken.");
  if (!session->whole_run_path.empty()) {
    return thread.raise(Error::kIllegalState, "The whole run is being profiled.");
  }
  return close_session(style);
}

Throws<void> start_for_whole_run(Thread& thread) {
  if (options().profile_path.empty()) return {};
  const std::string path = with_process_id(options().profile_path);
  // The end of the run is too late to learn that its profile has nowhere to go.
  if (const OutputFile trial{path, IfExists::kRefuse}; !trial.status()) {
    return thread.raise(Error::kIo, "-XX:Profile {}", trial.status().message());
  }
  return open_session(thread, {options().profile_event, options().profile_hertz}, path);
}

void finish_whole_run(Thread& thread) {
  if (options().profile_path.empty()) return;
  const BlockingLock lock{thread, mutex};
  if (session == nullptr || session->whole_run_path.empty()) return;
  OutputFile file{session->whole_run_path, IfExists::kRefuse};
  file.write(close_session(file.path().ends_with(".html") ? Format::kFlameGraph
                                                          : Format::kCollapsedStacks));
  if (!file.commit()) warn("{}", file.status().message());
}

}  // namespace bromo::profiler
