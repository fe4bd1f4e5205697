// The two tiers that are made of bytecode templates.
#pragma once

#include "layout/code/code.h"
#include "layout/frames/frame_walker.h"
#include "threads/thread.h"

namespace bromo::baseline {

// Fills Stubs::interpret and the resumption entries. It comes after codegen::generate_stubs.
void generate_interpreter();

// From now on, interpreted frames heed ThreadRecord::traced_events and Method::probes.
void observe_instructions();
bool observes_instructions();

// Whether a template frame belongs to baseline code, which may be borrowing from the interpreter.
bool is_compiled(const Frame& frame);

// Compiles and installs the method, in the calling thread and without a safepoint. The code fills
// the profile that the method has now, if any. Null if the code space is full.
Code* compile(Thread& thread, Method& method);

}  // namespace bromo::baseline
