// When a method moves from the interpreter to baseline code, and from there to the optimizer.
#pragma once

namespace bromo::vm {

// Fills runtime::compiler_hooks. It comes before any Java code runs.
void start_tiering();

}  // namespace bromo::vm
