// The entries of MethodHandle's primitives: each finds its target and jumps to it, with no frame.
#pragma once

namespace bromo::codegen {

// Fills Stubs::handle_primitives. It needs Stubs::call_runtime.
void generate_handle_primitives();

}  // namespace bromo::codegen
