// Frameless versions of library methods that are hot, and tiny in machine code.
#pragma once

#include "codegen/sequences/java_masm.h"

namespace bromo::codegen {

// If the method has such a version, emits it. It returns to the caller, or else falls through with
// the arguments and the method register intact.
void emit_fast_entry(JavaMasm& masm, const Method& method);

}  // namespace bromo::codegen
