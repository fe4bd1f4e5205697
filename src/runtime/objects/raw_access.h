// Touching memory outside the heap, which may belong to a mapped file that has been cut short.
#pragma once

#include "threads/thread.h"

namespace bromo::runtime {

// A bus error abandons `access` and throws InternalError, so `access` holds no lock and nothing
// with a destructor, and reaches no safepoint.
Throws<void> access_raw_memory(Thread& thread, FunctionRef<void()> access);

// Like `access_raw_memory`, but returns false instead of throwing.
bool try_raw_access(FunctionRef<void()> access);

// For the handler of SIGBUS. Returns if the current thread is not inside `access_raw_memory`.
void abandon_raw_access();

}  // namespace bromo::runtime
