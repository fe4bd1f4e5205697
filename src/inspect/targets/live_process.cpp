// Holds a process with ptrace, and sends it no signal.
//
// If this program dies, the system lets each thread go: it runs on, or stays stopped if it was. A
// signal that a thread was about to take is not lost either, because no wait here consumes a stop.
#include <elf.h>
#include <elfutils/libdwfl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>

#include "base/os/os.h"
#include "base/text.h"
#include "inspect/io/terminal.h"
#include "inspect/targets/target.h"

namespace bromo::inspect {
namespace {

// A thread in an uninterruptible system call may never stop.
constexpr int64_t kStopPatienceNanos = 2 * os::kNanosPerSecond;

[[noreturn]] void fail_for_access(int id, int error) {
  if (error == ESRCH) fail("there is no process {}", id);
  if (const std::string tracer = process_status(id, "TracerPid");
      !tracer.empty() && tracer != "0") {
    fail("process {} is being traced by process {}; end that first", id, tracer);
  }
  fail(
      "cannot read process {}: {}. Run as its user; where kernel.yama.ptrace_scope is not 0, as "
      "root; in a container, with CAP_SYS_PTRACE",
      id, std::strerror(error));
}

class LiveProcess final : public Target {
 public:
  explicit LiveProcess(int id) : id_{id} { name = format("process {}", id); }
  ~LiveProcess() override { LiveProcess::release(); }

  bool read(Address from, void* to, size_t bytes) override {
    const iovec local{to, bytes};
    const iovec remote{at_address<void>(from), bytes};
    const ssize_t count = process_vm_readv(id_, &local, 1, &remote, 1, 0);
    if (count < 0 && (errno == EPERM || errno == ESRCH)) fail_for_access(id_, errno);
    return count == static_cast<ssize_t>(bytes);
  }

  void hold() override {
    is_running_ = !process_status(id_, "State").starts_with('T');
    suspend_action_ = std::signal(SIGTSTP, SIG_IGN);  // It would suspend both programs.
    threads.clear();
    caveats.clear();
    // One that still runs may start another.
    for (std::vector<int> seized; !(seized = seize_new_threads()).empty();) {
      const int64_t deadline = os::deadline_after(kStopPatienceNanos);
      for (const int thread : seized) await_stop(thread, deadline);
    }
    resident_bytes = std::strtoull(process_status(id_, "VmRSS").c_str(), nullptr, 10) * kKiB;
  }

  void release() override {
    if (held_.empty()) return;
    for (const auto& [thread, signal] : std::exchange(held_, {})) {
      ptrace(PTRACE_DETACH, thread, nullptr, at_address<void>(signal));
    }
    std::signal(SIGTSTP, suspend_action_);
  }

  bool is_running() const override { return is_running_; }

  bool report_to(Dwfl& session) override {
    return dwfl_linux_proc_report(&session, id_) == 0 &&
           dwfl_report_end(&session, nullptr, nullptr) == 0 &&
           dwfl_linux_proc_attach(&session, id_, true) == 0;
  }

 private:
  std::vector<int> seize_new_threads() {
    std::vector<int> seized;
    std::error_code error;
    for (std::filesystem::directory_iterator task{format("/proc/{}/task", id_), error}, end;
         !error && task != end; task.increment(error)) {
      const int thread = std::atoi(task->path().filename().c_str());
      if (!held_.try_emplace(thread, 0).second) continue;
      if (ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) == 0) {
        ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
        seized.push_back(thread);
      } else if (const int cause = errno; !has_ended(thread)) {
        fail_for_access(thread, cause);
      }
    }
    return seized;
  }

  static bool has_ended(int thread) {
    const std::string state = process_status(thread, "State");
    return state.empty() || state[0] == 'Z' || state[0] == 'X';
  }

  void await_stop(int thread, int64_t deadline) {
    constexpr useconds_t kPollMicros = 100;
    siginfo_t stop{};
    while (waitid(P_PID, thread, &stop, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 &&
           stop.si_pid == 0) {
      if (os::monotonic_nanos() > deadline) {
        return caveats.push_back(format("Thread {} is in the kernel, and did not stop.", thread));
      }
      usleep(kPollMicros);
    }
    if (stop.si_code != CLD_TRAPPED) {
      waitid(P_PID, thread, &stop, WEXITED | WNOHANG | __WALL);
      return;
    }
    const bool is_ptrace_event = stop.si_status >> 8 != 0;
    if (!is_ptrace_event) held_[thread] = stop.si_status;
    elf_gregset_t registers;
    iovec buffer{&registers, sizeof registers};
    if (ptrace(PTRACE_GETREGSET, thread, at_address<void>(NT_PRSTATUS), &buffer) == 0) {
      threads.push_back(decode_registers(thread, registers));
    }
  }

  int id_;
  bool is_running_ = true;
  std::map<int, int> held_;  // For each thread, the signal that it was about to take, or 0.
  sighandler_t suspend_action_ = SIG_DFL;
};

}  // namespace

std::optional<int> parse_process_id(std::string_view text) {
  int id = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), id);
  return error == std::errc{} && end == text.end() ? std::optional{id} : std::nullopt;
}

std::string process_status(int id, std::string_view key) {
  const std::string status = read_file(format("/proc/{}/status", id)).value_or("");
  for (std::string_view line : split(status, '\n')) {
    if (consume(line, key) && consume(line, ":\t")) return std::string{line};
  }
  return {};
}

std::unique_ptr<Target> open_process(int id) {
  const auto process = parse_process_id(process_status(id, "Tgid"));
  if (!process) fail("there is no process {}", id);
  return std::make_unique<LiveProcess>(*process);
}

}  // namespace bromo::inspect
