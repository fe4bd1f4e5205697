// VMObjectAlloc and SampledObjectAlloc.
//
// The allocator cannot run an agent's code, so it only notes the object. The thread posts the event
// when it next heeds tools. Allocation in line costs nothing: a sample is the object that takes a
// new buffer, which favours each object by its size, as the specification asks.
#pragma once

#include "threads/thread.h"

namespace bromo::jvmti {

void post_allocations(Thread& thread);

}  // namespace bromo::jvmti
