// What a collection does with code. The world is stopped throughout.
//
// A young collection takes the constants of all code as roots. In a full collection only code with
// a frame on a stack is a root. Other code holds its constants and classes weakly, and dies with
// any of them: whatever it folded has then become unreachable, so it cannot be needed as it is.
//
// Baseline code and native wrappers last as long as their class, and refer to nothing that it does
// not keep alive. Their frames cannot always be told by a return address.
#pragma once

#include "base/function_ref.h"
#include "layout/code.h"

namespace bromo::code {

// `visit` updates the slot, and says whether the object is still young.
void visit_young_constants(FunctionRef<bool(Ref&)> visit);

// Marking, for the code of each frame: keeps it, and shows what it keeps. Slots are not updated.
void mark_running_code(Code& code, FunctionRef<void(Ref)> mark);

// After marking, before classes are unloaded: frees the code that is dead, or retired and idle.
void sweep_code(FunctionRef<bool(Ref)> is_live);

// For updating, or verifying: each constant of the code that remains, once.
void visit_all_constants(FunctionRef<void(Ref&)> visit);

}  // namespace bromo::code
