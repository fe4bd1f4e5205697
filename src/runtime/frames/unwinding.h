// Taking a pending exception to its handler.
#pragma once

#include "layout/frames/frame_walker.h"
#include "threads/thread.h"

namespace bromo::runtime {

// Throws the pending exception out of the optimized frame, past its handlers.
const Resumption* unwind_past(Thread& thread, FrameWalker frames);

}  // namespace bromo::runtime
