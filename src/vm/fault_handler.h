// What happens when the processor faults or the VM finds one of its invariants broken.
#pragma once

namespace bromo::vm {

// Takes SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT and `fatal`. A fault that stands for a
// Java exception continues; any other is reported, and ends the process.
void install_crash_handlers();

}  // namespace bromo::vm
