// Sharing the fault signals with native code that has handlers of its own.
//
// A handler from before the VM started is remembered here. With the JDK's libjsig preloaded, that
// library remembers those that come later too, and leaves the VM's in place.
#pragma once

#include <csignal>
#include <initializer_list>

namespace bromo::vm {

void install_at_head_of_chain(std::initializer_list<int> signals, const struct sigaction& action);

// False if there is none.
bool pass_to_chained_handler(int signal, siginfo_t* info, void* context);

void restore_default_action(int signal);

}  // namespace bromo::vm
