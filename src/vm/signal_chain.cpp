#include "vm/signal_chain.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/options.h"

namespace bromo::vm {
namespace {

struct sigaction earlier_actions[NSIG];
struct sigaction* (*action_in_libjsig)(int signal) = nullptr;

void tell_libjsig(const char* event) {
  if (void* function = dlsym(RTLD_DEFAULT, event)) reinterpret_cast<void (*)()>(function)();
}

bool has_handler(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

}  // namespace

void install_at_head_of_chain(std::initializer_list<int> signals, const struct sigaction& action) {
  action_in_libjsig =
      reinterpret_cast<decltype(action_in_libjsig)>(dlsym(RTLD_DEFAULT, "JVM_get_signal_action"));
  for (const int signal : signals) sigaction(signal, nullptr, &earlier_actions[signal]);
  tell_libjsig("JVM_begin_signal_setting");
  for (const int signal : signals) {
    // Such a program promises to call JVM_handle_linux_signal first.
    const bool stays = options().allow_user_signal_handlers && has_handler(earlier_actions[signal]);
    if (!stays) sigaction(signal, &action, nullptr);
    if (stays) earlier_actions[signal] = {};
  }
  tell_libjsig("JVM_end_signal_setting");
}

bool pass_to_chained_handler(int signal, siginfo_t* info, void* context) {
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
