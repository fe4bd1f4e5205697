// Frameless versions of library methods that are hot, and tiny in machine code.
#pragma once

#include "codegen/x64/macro_assembler.h"

namespace bromo::x64 {

// If the method has such a version, emits it. It returns to the caller, or else falls through with
// the arguments and the method register intact.
void emit_fast_entry(MacroAssembler& masm, const Method& method);

}  // namespace bromo::x64
