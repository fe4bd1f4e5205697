// Replacing an optimized frame with one interpreted frame for each of its scopes.
#pragma once

#include "layout/frames/frame_walker.h"
#include "threads/thread.h"

namespace bromo::runtime {

// Deoptimizes the frame, so that the innermost new frame throws `exception`. All newer frames have
// released their locks. Fails if the heap has no room for the scalar-replaced objects.
Throws<const Resumption*> deoptimize_for_exception(Thread& thread, const Frame& frame,
                                                   Handle exception);

}  // namespace bromo::runtime
