// What happens when the processor faults or the VM finds one of its invariants broken.
#pragma once

namespace bromo::vm {

// Handles SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT and `fatal`. A fault that stands for a
// Java exception continues; any other is reported, and ends the process.
void install_crash_handlers();

// Unblocks the fault signals in the calling thread. The kernel ends a process that faults with the
// signal blocked, and compiled code makes implicit null checks.
void unblock_fault_signals();

}  // namespace bromo::vm
