#include "inspect/io/terminal.h"

#include <unistd.h>

#include <csignal>
#include <utility>

#include "base/os/os.h"
#include "base/printable.h"

namespace bromo::inspect {
namespace {

constexpr int64_t kProgressNanos = 100 * os::kNanosPerMilli;

std::string doomed_path;
bool shows_progress = false;
int64_t next_progress = os::deadline_after(kProgressNanos);

void remove_and_end(int signal) {
  unlink(doomed_path.c_str());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void fail_with(std::string_view message) {
  warn(message);
  if (!doomed_path.empty()) unlink(doomed_path.c_str());
  _exit(1);
}

void warn(std::string_view message) {
  clear_progress();
  print(stderr, "bromo: {}\n", printable(message));
}

void warn(std::span<const std::string> messages) {
  for (const std::string& message : messages) warn(message);
}

void remove_on_failure(std::string path) {
  doomed_path = std::move(path);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    if (std::signal(signal, remove_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void show_progress(std::string_view step, size_t done, size_t total) {
  static const bool is_terminal = isatty(STDERR_FILENO) != 0;
  if (!is_terminal || os::monotonic_nanos() < next_progress) return;
  next_progress = os::deadline_after(kProgressNanos);
  shows_progress = true;
  print(stderr, "\r\033[K{}: {}", step,
        total == 0 ? format("{:L}", done) : format("{}%", done * 100 / total));
}

void clear_progress() {
  if (std::exchange(shows_progress, false)) write_text(stderr, "\r\033[K");
}

}  // namespace bromo::inspect
