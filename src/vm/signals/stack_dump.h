// The current thread's stack as text, from any instruction. It trusts what it finds there, so it
// is for a thread that has crashed or is stopped in a debugger.
#pragma once

#include <string_view>

#include "base/function_ref.h"
#include "layout/code/code.h"
#include "target/frame_stage.h"

namespace bromo::vm {

using LineSink = FunctionRef<void(std::string_view line)>;

// Null if there is none, even before the address space is reserved.
const Code* generated_code_at(Address address);

// Generated code by its name and offset, native code by its symbol; else nothing.
std::string describe_code_address(Address address);

// Both kinds of frame, along the frame links.
void dump_machine_stack(Address pc, Address fp, LineSink sink);
// The same from the caller, or in a signal handler from the interrupted native instruction at
// `first_pc`. Unwinding tables get it through libraries that keep no frame links.
void dump_unwound_stack(Address first_pc, LineSink sink);

void dump_java_stack(const StackRegisters& registers, LineSink sink);

}  // namespace bromo::vm
