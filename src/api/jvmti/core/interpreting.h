// Taking compiled code away, so that the interpreter can show what happens.
#pragma once

#include "base/function_ref.h"
#include "layout/frames/frame_walker.h"
#include "threads/thread.h"

namespace bromo::jvmti {

// The world is stopped.
void invalidate_code(FunctionRef<bool(const Code&)> is_affected);
// Invalidates the optimized code that belongs to the class, or may have inlined one of its methods.
void invalidate_code_of(const Class& type);
// Discards all optimized and baseline code, with its frames.
void discard_all_code(Thread& self);

// The frames for which `is_affected` holds go on in the interpreter. The stack is `self`'s, or the
// world is stopped.
void interpret_frames(Thread& self, const ThreadRecord& stack,
                      FunctionRef<bool(const Frame&)> is_affected);

// Whether the frame runs baseline code that calls can no longer enter.
bool runs_outdated_code(const Frame& frame);

}  // namespace bromo::jvmti
