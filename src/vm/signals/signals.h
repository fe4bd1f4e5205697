// The signals that come from outside: those that Java code handles, and SIGQUIT's thread dump.
#pragma once

#include "threads/thread.h"

namespace bromo::vm {

void install_signal_handlers();

// Signals that arrive earlier wait for the dispatcher.
Throws<void> start_signal_dispatcher(Thread& thread);

}  // namespace bromo::vm
