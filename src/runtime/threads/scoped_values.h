// The VM's side of java.lang.ScopedValue. The library restores a thread's bindings in a `finally`,
// which running out of stack or memory can cut short. So the frames of its `runWith` methods are
// what counts then.
#pragma once

#include "threads/thread.h"

namespace bromo::runtime {

// Drops the thread's bindings before a StackOverflowError or OutOfMemoryError. The library's next
// lookup asks the VM for them.
void forget_scoped_values(Thread& thread);

// Returns the bindings that the newest `runWith` was given, or null.
Ref find_scoped_value_bindings(Thread& thread);

}  // namespace bromo::runtime
