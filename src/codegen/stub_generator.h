// The generated code that the VM needs before any method runs, and the wrappers of native methods.
#pragma once

#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::codegen {

// Fills `stubs`, but for the entries that baseline::generate_interpreter fills after it. It needs
// only the address space.
void generate_stubs();

// For runtime::CompilerHooks: gives the native method an entry that calls its `native_function`.
// False if the code space is full.
bool compile_native_wrapper(Thread& thread, Method& method);

}  // namespace bromo::codegen
