#pragma once

#include "codegen/x64/macro_assembler.h"
#include "threads/thread.h"

namespace bromo::x64 {

// Emits the wrapper of a native method that is bound to an entry point of continuations. For any
// other it gives false, and emits nothing.
bool emit_suspending_wrapper(Thread& thread, MacroAssembler& masm, const Method& method);

}  // namespace bromo::x64
