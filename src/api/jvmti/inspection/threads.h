// Java threads as agents see them.
#pragma once

#include <jvmti.h>
#include <vector>

#include "threads/thread.h"

namespace bromo::jvmti {

// Returns the platform threads that are alive, oldest first, in new handles.
std::vector<Handle> platform_threads(Thread& self);

// Returns null once the thread has ended.
Ref group_of(Ref java_thread);

// The bits that GetThreadState returns.
jint state_bits(Ref java_thread);

}  // namespace bromo::jvmti
