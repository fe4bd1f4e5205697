#include "vm/fault_handler.h"

#include <csignal>
#include <cstring>

#include "base/os.h"
#include "code/installer.h"
#include "runtime/raw_access.h"
#include "target/target_description.h"
#include "vm/crash_report.h"
#include "vm/stack_dump.h"

namespace bromo::vm {
namespace {

constexpr size_t kSignalStackBytes = 256 * kKiB;

// Those of a program that embeds the VM.
struct sigaction earlier_actions[NSIG];

// A kill command can send these signals too.
bool is_from_processor(const siginfo_t& info) { return info.si_code > 0; }

// Compiled code lists its implicit null checks and its accesses to raw memory in one table.
bool continue_in_java(int signal, const siginfo_t& info, const SignalContext& context) {
  if (!is_from_processor(info) || generated_code_at(context.pc()) == nullptr) return false;
  const bool is_null_access =
      signal == SIGSEGV && info.si_code != SI_KERNEL &&
      address_of(info.si_addr) < target_description().implicit_null_check_limit;
  if (!is_null_access && signal != SIGBUS) return false;
  const Address target = code::implicit_null_target(context.pc());
  if (target != 0) context.continue_at(target);
  return target != 0;
}

bool pass_to_earlier_handler(int signal, siginfo_t* info, void* context) {
  const struct sigaction& earlier = earlier_actions[signal];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) return false;
  if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
  return true;
}

std::string describe_fault(int signal, const siginfo_t& info, const SignalContext& context) {
  std::string cause = format("SIG{} at {:#x} {}", sigabbrev_np(signal), context.pc(),
                             describe_code_address(context.pc()));
  if (is_from_processor(info) && (signal == SIGSEGV || signal == SIGBUS)) {
    cause += info.si_code == SI_KERNEL ? ", a misaligned or malformed address"
                                       : format(", accessing {:#x}", address_of(info.si_addr));
  }
  return cause;
}

void handle_fault(int signal, siginfo_t* info, void* raw_context) {
  abandon_report_section();
  const SignalContext context{raw_context};
  if (continue_in_java(signal, *info, context)) return;
  if (signal == SIGBUS && is_from_processor(*info)) runtime::abandon_raw_access();
  if (generated_code_at(context.pc()) == nullptr &&
      pass_to_earlier_handler(signal, info, raw_context)) {
    return;
  }

  // A second fault before the report has begun must not come back here for ever.
  static constinit thread_local bool has_crashed = false;
  if (!std::exchange(has_crashed, true) && !crash_report_is_done()) {
    const std::string cause = describe_fault(signal, *info, context);
    print(stderr, "Bromo: fatal error: {}\n", cause);
    write_crash_report(cause, &context);
  }
  // The parent sees the signal, and the system writes a core file if it is set to.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// So that the thread that runs `main` can report even an overflow of its own stack.
void install_signal_stack() {
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) == 0) return;
  stack = {.ss_sp = at_address<void>(os::map_memory(kSignalStackBytes)),
           .ss_size = kSignalStackBytes};
  sigaltstack(&stack, nullptr);
}

}  // namespace

void install_crash_handlers() {
  static_cast<void>(target_description());  // Its first use is not safe in a handler.
  install_signal_stack();
  struct sigaction action{};
  action.sa_sigaction = handle_fault;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK | SA_RESTART;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) {
    struct sigaction earlier{};
    sigaction(signal, &action, &earlier);
    if (earlier.sa_sigaction != handle_fault) earlier_actions[signal] = earlier;
  }
  set_crash_reporter([](std::string_view message) { write_crash_report(message, nullptr); });
}

}  // namespace bromo::vm
