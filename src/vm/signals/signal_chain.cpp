#include "vm/signals/signal_chain.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/check.h"
#include "base/log/log.h"
#include "base/options/options.h"
#include "base/options/vm_output.h"
#include "base/os/signal_names.h"

namespace bromo::vm {
namespace {

struct sigaction earlier_actions[NSIG];
void (*expected_handlers[NSIG])(int);  // Null for a signal that is not checked.
struct sigaction* (*action_in_libjsig)(int signal) = nullptr;

void tell_libjsig(const char* event) {
  if (void* function = dlsym(RTLD_DEFAULT, event)) reinterpret_cast<void (*)()>(function)();
}

bool has_handler(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

void install(int signal, const struct sigaction& action) {
  // With -XX:+AllowUserSignalHandlers, the program promises to call JVM_handle_linux_signal first.
  if (options().allow_user_signal_handlers && has_handler(earlier_actions[signal])) {
    earlier_actions[signal] = {};
  } else {
    BROMO_CHECK(sigaction(signal, &action, nullptr) == 0);
  }
}

}  // namespace

void install_at_head_of_chain(std::span<const int> shared, std::span<const int> yielded,
                              const struct sigaction& action) {
  action_in_libjsig =
      reinterpret_cast<decltype(action_in_libjsig)>(dlsym(RTLD_DEFAULT, "JVM_get_signal_action"));
  for (const auto signals : {shared, yielded}) {
    for (const int signal : signals)
      BROMO_CHECK(sigaction(signal, nullptr, &earlier_actions[signal]) == 0);
  }
  for (const int signal : yielded) install(signal, action);
  tell_libjsig("JVM_begin_signal_setting");
  for (const int signal : shared) install(signal, action);
  tell_libjsig("JVM_end_signal_setting");

  if (!options().check_jni || options().allow_user_signal_handlers) return;
  if (action_in_libjsig != nullptr) {
    return log(LogTag::kJniResolve, "libjsig is activated, so signal handlers are not checked");
  }
  for (const int signal : shared) expected_handlers[signal] = action.sa_handler;
}

void warn_of_replaced_handlers() {
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    if (expected_handlers[signal] == nullptr || sigaction(signal, nullptr, &action) != 0 ||
        action.sa_handler == expected_handlers[signal]) {
      continue;
    }
    expected_handlers[signal] = nullptr;
    print(vm_output(),
          "Warning: SIG{} handler modified! Preload libjsig.so to keep both handlers\n",
          signal_name(signal));
  }
}

bool pass_to_chained_handler(int signal, siginfo_t* info, void* context) {
  if (!options().signal_chaining) return false;
  struct sigaction* saved = action_in_libjsig != nullptr ? action_in_libjsig(signal) : nullptr;
  if (saved == nullptr) saved = &earlier_actions[signal];
  const struct sigaction action = *saved;
  if (!has_handler(action)) return false;
  if ((action.sa_flags & SA_RESETHAND) != 0) saved->sa_handler = SIG_DFL;

  // The return from the VM's handler restores the mask.
  sigset_t blocked = action.sa_mask;
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
  return true;
}

// libjsig would only take note of a call of sigaction. To the kernel, all zeros is the default.
void restore_default_action(int signal) {
  const struct sigaction zeros{};
  syscall(SYS_rt_sigaction, signal, &zeros, nullptr, sizeof(uint64_t));
}

}  // namespace bromo::vm
