#include "inspect/io/fault_guard.h"

#include <setjmp.h>

#include <csignal>

#include "base/os/os.h"

namespace bromo::inspect {
namespace {

constexpr size_t kSignalStackBytes = 64 * kKiB;

sigjmp_buf* innermost = nullptr;

void abandon(int signal) {
  if (innermost != nullptr) siglongjmp(*innermost, 1);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// Damage can make recursion endless, so the handler has a stack of its own.
bool install_handlers() {
  const stack_t stack{.ss_sp = at_address<void>(os::map_memory(kSignalStackBytes)),
                      .ss_size = kSignalStackBytes};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = abandon;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT}) sigaction(signal, &action, nullptr);
  return true;
}

}  // namespace

bool run_guarded(FunctionRef<void()> action) {
  [[maybe_unused]] static const bool is_installed = install_handlers();
  sigjmp_buf* const outer = innermost;
  sigjmp_buf start;
  if (sigsetjmp(start, 0) != 0) {
    innermost = outer;
    return false;
  }
  innermost = &start;
  action();
  innermost = outer;
  return true;
}

}  // namespace bromo::inspect
