// Sharing the fault signals with native code that has handlers of its own.
//
// A handler from before the VM started is remembered here. With the JDK's libjsig preloaded, that
// library remembers later handlers too, and leaves the VM's in place.
#pragma once

#include <csignal>
#include <span>

namespace bromo::vm {

// Call this only once. libjsig is told only of `shared`: a later handler for one of `yielded`
// replaces the VM's.
void install_at_head_of_chain(std::span<const int> shared, std::span<const int> yielded,
                              const struct sigaction& action);

// For -Xcheck:jni: warns, once for each, of the shared signals whose handlers have been replaced.
void warn_of_replaced_handlers();

// Returns false if the signal has no chained handler.
bool pass_to_chained_handler(int signal, siginfo_t* info, void* context);

void restore_default_action(int signal);

}  // namespace bromo::vm
