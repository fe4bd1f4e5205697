#include "vm/signals/fault_handler.h"

#include <csignal>
#include <cstring>

#include "api/entry.h"
#include "base/os/os.h"
#include "base/os/signal_names.h"
#include "code/installer.h"
#include "layout/metadata/vm_descriptor.h"
#include "runtime/objects/raw_access.h"
#include "target/target_description.h"
#include "vm/signals/crash_report.h"
#include "vm/signals/error_actions.h"
#include "vm/signals/signal_chain.h"
#include "vm/signals/stack_dump.h"

namespace bromo::vm {
namespace {

constexpr size_t kSignalStackBytes = 256 * kKiB;

constexpr int kSharedSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGPIPE, SIGXFSZ};
// The VM wants these signals only for its crash report.
constexpr int kYieldedSignals[] = {SIGTRAP, SIGABRT};

// The write that raised the signal then fails, and the library throws IOException.
bool is_from_failed_write(int signal) { return signal == SIGPIPE || signal == SIGXFSZ; }

// A kill command can send these signals too.
bool is_from_processor(const siginfo_t& info) { return info.si_code > 0; }

// Compiled code lists its implicit null checks and its accesses to raw memory in one table.
bool continue_in_java(int signal, const siginfo_t& info, const SignalContext& context) {
  if (!is_from_processor(info) || generated_code_at(context.pc()) == nullptr) return false;
  const bool is_null_access =
      signal == SIGSEGV && info.si_code != SI_KERNEL &&
      address_of(info.si_addr) - window_base < target_description().implicit_null_check_limit;
  if (!is_null_access && signal != SIGBUS) return false;
  const Address target = code::implicit_null_target(context.pc());
  if (target != 0) context.continue_at(target);
  return target != 0;
}

std::string describe_fault(int signal, const siginfo_t& info, const SignalContext& context) {
  std::string cause = format("SIG{} at {:#x} {}", signal_name(signal), context.pc(),
                             describe_code_address(context.pc()));
  if (is_from_processor(info) && (signal == SIGSEGV || signal == SIGBUS)) {
    cause += info.si_code == SI_KERNEL ? ", a misaligned or malformed address"
                                       : format(", accessing {:#x}", address_of(info.si_addr));
  }
  return cause;
}

// Returns whether the fault is one that the VM expects, and the thread can go on.
bool recover(int signal, const siginfo_t& info, const SignalContext& context) {
  abandon_report_section();
  if (continue_in_java(signal, info, context)) return true;
  if (signal == SIGBUS && is_from_processor(info)) runtime::abandon_raw_access();
  return false;
}

[[noreturn]] void crash(int signal, const siginfo_t& info, const SignalContext& context) {
  // A second fault before the report has begun must not come back here for ever.
  static constinit thread_local bool has_crashed = false;
  if (!std::exchange(has_crashed, true) && !crash_report_is_done()) {
    if (address_space.metadata_space != 0) {
      compare_and_set(vm_descriptor().crash_context, nullptr, context.get());
    }
    const std::string cause = describe_fault(signal, info, context);
    print(stderr, "Bromo: fatal error: {}\n", cause);
    write_crash_report(cause, &context);
  }
  end_after_crash();
}

void handle_fault(int signal, siginfo_t* info, void* raw_context) {
  if (is_from_failed_write(signal)) {
    pass_to_chained_handler(signal, info, raw_context);
    return;
  }
  const SignalContext context{raw_context};
  if (recover(signal, *info, context)) return;
  const bool may_be_foreign =
      !is_from_processor(*info) || generated_code_at(context.pc()) == nullptr;
  if (may_be_foreign && pass_to_chained_handler(signal, info, raw_context)) return;
  crash(signal, *info, context);
}

// Installs an alternate signal stack, so that the thread that runs `main` can report even an
// overflow of its own stack.
void install_signal_stack() {
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  stack = {.ss_sp = at_address<void>(os::map_memory(kSignalStackBytes)),
           .ss_size = kSignalStackBytes};
  if (sigaltstack(&stack, nullptr) != 0) os::unmap_memory(address_of(stack.ss_sp), stack.ss_size);
}

}  // namespace

void unblock_fault_signals() {
  sigset_t faults;
  sigemptyset(&faults);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigaddset(&faults, signal);
  BROMO_CHECK(pthread_sigmask(SIG_UNBLOCK, &faults, nullptr) == 0);
}

void install_crash_handlers() {
  // The first use of the description is not safe in a signal handler.
  static_cast<void>(target_description());
  install_signal_stack();
  struct sigaction action{};
  action.sa_sigaction = handle_fault;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK | SA_RESTART;
  install_at_head_of_chain(kSharedSignals, kYieldedSignals, action);
  unblock_fault_signals();
  set_crash_reporter([](std::string_view message) {
    write_crash_report(message, nullptr);
    end_after_crash();
  });
}

// For a program whose own handler comes first. Returns whether the VM has dealt with the signal.
BROMO_EXPORT int JVM_handle_linux_signal(int signal, siginfo_t* info, void* raw_context,
                                         int crash_if_unknown) {
  const SignalContext context{raw_context};
  if (is_from_failed_write(signal) || recover(signal, *info, context)) return 1;
  if (crash_if_unknown != 0) crash(signal, *info, context);
  return 0;
}

}  // namespace bromo::vm
