// The VM's side of java.lang.ScopedValue. The library restores a thread's bindings in a `finally`,
// which exhaustion can cut short. So the frames of its `runWith` methods are what counts then.
#pragma once

#include "threads/thread.h"

namespace bromo::runtime {

// Before a StackOverflowError or OutOfMemoryError. The library's next lookup asks for them.
void forget_scoped_values(Thread& thread);

// The bindings that the newest `runWith` was given, or null.
Ref find_scoped_value_bindings(Thread& thread);

}  // namespace bromo::runtime
