// The current thread's stack as text, from any instruction. It trusts what it finds there, so it
// is for a thread that has crashed or is stopped in a debugger.
#pragma once

#include <string_view>

#include "base/function_ref.h"
#include "layout/code/code.h"
#include "target/frame_stage.h"

namespace bromo::vm {

using LineSink = FunctionRef<void(std::string_view line)>;

// Returns null if there is none, even before the address space is reserved.
const Code* generated_code_at(Address address);

// Describes generated code by its name and offset, and native code by its symbol. Returns "" for
// any other address.
std::string describe_code_address(Address address);

// Dumps both generated and native frames, along the frame links.
void dump_machine_stack(Address pc, Address fp, LineSink sink);
// Dumps the stack from the caller, or in a signal handler from the interrupted native instruction
// at `first_pc`. Unwind tables get the dump through libraries that keep no frame links.
void dump_unwound_stack(Address first_pc, LineSink sink);

void dump_java_stack(const StackRegisters& registers, LineSink sink);

}  // namespace bromo::vm
