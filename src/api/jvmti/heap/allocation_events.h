// VMObjectAlloc and SampledObjectAlloc.
//
// The allocator cannot run an agent's code, so it only notes the object. The thread posts the event
// when it next calls `handle_tool_requests`. Inline allocation costs nothing: a sample is the
// object that takes a new TLAB, which favours each object by its size, as the specification asks.
#pragma once

#include "threads/thread.h"

namespace bromo::jvmti {

void post_allocations(Thread& thread);

}  // namespace bromo::jvmti
