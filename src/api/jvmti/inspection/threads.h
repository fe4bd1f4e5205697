// Java threads as agents see them.
#pragma once

#include <jvmti.h>
#include <vector>

#include "threads/thread.h"

namespace bromo::jvmti {

// Those that are alive, oldest first, in new handles.
std::vector<Handle> platform_threads(Thread& self);

// Null once the thread has ended.
Ref group_of(Ref java_thread);

// What GetThreadState gives.
jint state_bits(Ref java_thread);

}  // namespace bromo::jvmti
