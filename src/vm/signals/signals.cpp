// A handler only counts its signal, and wakes the thread that does the work.
#include "vm/signals/signals.h"

#include <cerrno>
#include <csignal>

#include "api/attach/listener.h"
#include "api/diagnostics/inspection.h"
#include "api/entry.h"
#include "api/metrics/counters.h"
#include "base/options/options.h"
#include "base/options/vm_output.h"
#include "base/os/os.h"
#include "base/os/signal_names.h"
#include "base/text.h"
#include "linker/tables/boot_members.h"
#include "runtime/entries/thread_lifecycle.h"
#include "runtime/frames/exceptions.h"
#include "runtime/threads/java_threads.h"
#include "vm/options/ergonomics.h"
#include "vm/signals/signal_chain.h"

namespace bromo::vm {
namespace {

using Handler = void (*)(int);

// How jdk.internal.misc.Signal names what a handler can be, beside the address of a C function.
constexpr intptr_t kRefused = -1;
constexpr intptr_t kDispatchToJava = 2;

constinit linker::BootClass signal_class{"jdk/internal/misc/Signal"};
linker::BootMethod dispatch_in_java{signal_class, "dispatch", "(I)V"};

uint32_t pending[NSIG];
uint32_t arrivals = 0;

void note_signal(int signal) {
  const int saved_errno = errno;
  fetch_add(pending[signal], 1);
  fetch_add(arrivals, 1);
  os::futex_wake_all(arrivals);
  errno = saved_errno;
}

// Unlike SIG_IGN, a handler is not inherited by child processes.
void ignore_signal(int /*signal*/) {}

Handler current_handler(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

// Returns the handler that it replaced, or SIG_ERR.
Handler set_handler(int signal, Handler handler) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  struct sigaction replaced{};
  return sigaction(signal, &action, &replaced) == 0 ? replaced.sa_handler : SIG_ERR;
}

bool asks_for_shutdown(int signal) {
  return signal == SIGHUP || signal == SIGINT || signal == SIGTERM;
}

bool is_reserved(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
         signal == SIGQUIT || (asks_for_shutdown(signal) && options().reduce_signal_usage);
}

void act_on(Thread& thread, int signal) {
  const HandleScope scope{thread};
  if (signal == SIGQUIT) {
    return attach::is_requested() ? attach::listen(thread) : diagnostics::print_state(thread);
  }
  if (dispatch_in_java.call(thread, {signal})) return;
  warn("the handler of SIG{} could not run: {}", signal_name(signal),
       runtime::describe_exception(thread.take_exception().peek()));
}

// Runs the VM's periodic tasks. Returns how long the next run may wait.
int64_t do_periodic_work() {
  constexpr int64_t kCheckedPeriodNanos = 50 * os::kNanosPerMilli;
  metrics::publish_counters();
  follow_memory_limit();
  warn_of_replaced_handlers();
  return options().check_jni ? kCheckedPeriodNanos : metrics::kCounterPeriodNanos;
}

void dispatch_signals(Thread& thread) {
  attach::remove_stale_socket();
  // Without the signal, no tool could ask for the socket.
  if (!options().disable_attach &&
      (options().start_attach_listener || options().reduce_signal_usage)) {
    attach::listen(thread);
  }
  while (true) {
    const uint32_t seen = load_acquire(arrivals);
    for (int signal = 1; signal < NSIG; ++signal) {
      for (uint32_t n = atomic_exchange(pending[signal], 0); n > 0; --n) act_on(thread, signal);
    }
    const BlockedScope blocked{thread};
    os::futex_wait(arrivals, seen, os::deadline_after(do_periodic_work()));
  }
}

}  // namespace

void install_signal_handlers() {
  // A stray SIGUSR2 does not end HotSpot, so it must not end a program here.
  if (current_handler(SIGUSR2) == SIG_DFL) set_handler(SIGUSR2, ignore_signal);
  if (options().reduce_signal_usage) return;
  set_handler(SIGQUIT, note_signal);
  // The parent may have left these signals blocked, and threads inherit the mask.
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGQUIT}) sigaddset(&wanted, signal);
  pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);
}

Throws<void> start_signal_dispatcher(Thread& thread) {
  return runtime::start_service_thread(thread, "Signal Dispatcher", dispatch_signals);
}

BROMO_EXPORT jint JVM_FindSignal(const char* name) {
  std::string_view wanted = name;
  consume(wanted, "SIG");
  for (const auto [alias, signal] :
       {std::pair{"CLD", SIGCHLD}, {"IOT", SIGIOT}, {"POLL", SIGPOLL}}) {
    if (wanted == alias) return signal;
  }
  for (int signal = 1; signal < NSIG && !wanted.empty(); ++signal) {
    if (wanted == signal_name(signal)) return signal;
  }
  return -1;
}

BROMO_EXPORT intptr_t JVM_RegisterSignal(jint signal, intptr_t handler) {
  if (is_reserved(signal)) return kRefused;
  // What nohup or a shell has told the process to ignore stays ignored.
  const bool stays_ignored = asks_for_shutdown(signal) && current_handler(signal) == SIG_IGN;
  const Handler wanted =
      handler == kDispatchToJava ? note_signal : reinterpret_cast<Handler>(handler);
  const Handler replaced = stays_ignored ? SIG_IGN : set_handler(signal, wanted);
  return replaced == note_signal ? kDispatchToJava : reinterpret_cast<intptr_t>(replaced);
}

BROMO_EXPORT jboolean JVM_RaiseSignal(jint signal) {
  if (asks_for_shutdown(signal) &&
      (options().reduce_signal_usage || current_handler(signal) == SIG_IGN)) {
    return JNI_FALSE;
  }
  return std::raise(signal) == 0;
}

}  // namespace bromo::vm
