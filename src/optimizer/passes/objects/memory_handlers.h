// The handlers that would get an OutOfMemoryError, which limit how far an allocation may move.
#pragma once

#include "optimizer/ir/node.h"

namespace bromo::optimizer {

// Whether a `catch` gets the error from the first place, and not from the second. A program that
// fills the heap inside a `try` expects the error there.
bool leaves_memory_handler(const FrameState* from, const FrameState* to);

// Whether a `catch` or a `finally` of the compiled frame gets the error from the state's place. It
// is skipped if the full heap has no room for the state's virtual objects.
bool has_memory_handler(const FrameState* state);

}  // namespace bromo::optimizer
