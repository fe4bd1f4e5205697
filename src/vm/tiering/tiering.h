// The tiering policy: when a method moves from the interpreter to baseline code, and from there to
// the optimizer.
#pragma once

#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::vm {

// Call this before any Java code runs.
void start_tiering();

// Makes the method's next interpreted call go to the tiering policy.
void end_call_countdown(Method& method);

// The intrinsics of Math may differ from its Java code in the last bit, and a function has to give
// the same result before and after it gets hot. So these methods are never interpreted,
// even under -Xint.
Throws<void> compile_math_functions(Thread& thread);

// For runtime/hooks.h.
Address method_is_hot(Thread& thread, Method& method);
Address loop_is_hot(Thread& thread, Method& method, Bci header);
void code_was_retired(Method& method);
void hot_calls_changed(Method& method);

}  // namespace bromo::vm
