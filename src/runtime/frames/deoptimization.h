// Replacing an optimized frame with one interpreted frame for each of its scopes.
#pragma once

#include "layout/frames/frame_walker.h"
#include "threads/thread.h"

namespace bromo::runtime {

// The innermost new frame throws `exception`. All newer frames have released their locks. It fails
// if the heap has no room for the objects that the optimizer removed.
Throws<const Resumption*> deoptimize_for_exception(Thread& thread, const Frame& frame,
                                                   Handle exception);

}  // namespace bromo::runtime
