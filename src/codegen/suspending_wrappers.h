#pragma once

#include "codegen/sequences/java_masm.h"
#include "threads/thread.h"

namespace bromo::codegen {

// Emits the wrapper of a native method that is bound to an entry point of continuations. For any
// other it gives false, and emits nothing.
bool emit_suspending_wrapper(Thread& thread, JavaMasm& masm, const Method& method);

}  // namespace bromo::codegen
