// What a collection does with code.
//
// An evacuation takes the constants of all code as roots. For marking, only code with a frame on a
// stack is a root. Other code holds its constants and classes weakly, and dies with any of them:
// whatever it folded has then become unreachable, so it cannot be needed as it is.
//
// Compiled code has no entry barrier. So if the program has run since the marking snapshot, any
// code that could be entered may be on a stack. Such code is retired, but keeps its referents until
// the next cycle.
//
// Baseline code and native wrappers last as long as their class, and refer to nothing that the
// class does not keep alive. Their frames cannot always be told by a return address.
#pragma once

#include "base/function_ref.h"
#include "layout/code/code.h"

namespace bromo::code {

// Visits the constants of all code that may hold movable objects, with the world stopped. `visit`
// updates the slot, and returns whether the object may move again.
void visit_movable_constants(FunctionRef<bool(Ref&)> visit);
// Registers, for `visit_movable_constants`, the code whose constants have become movable.
void find_movable_constants(FunctionRef<bool(Ref)> is_movable);

// While marking runs: sets aside the code whose referents are all marked, to shorten the pause.
void pass_over_live_code(FunctionRef<bool(Ref)> is_live);
// Marks the referents of code that may be on a stack. Called with the world stopped, whenever
// marking has run out of work; marking then goes on from the newly marked objects.
void mark_from_code(bool has_run_meanwhile, FunctionRef<bool(Ref)> is_live,
                    FunctionRef<Ref(Ref)> mark);
// After marking, before classes are unloaded: frees the code that is dead, or retired and idle.
void sweep_code(FunctionRef<bool(Ref)> is_live);

// Visits each constant of the remaining code once, for updating or verifying. The world is stopped.
void visit_all_constants(FunctionRef<void(Ref&)> visit);

}  // namespace bromo::code
