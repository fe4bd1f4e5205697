// Suspending threads, and throwing exceptions in them.
//
// A suspended thread goes on until it next calls `handle_tool_requests`, but it runs no bytecode on
// the way.
#pragma once

#include "threads/thread.h"

namespace bromo::jvmti {

// Blocks the running thread, which need not be the one that is suspended.
void wait_for_resumption(Thread& thread, Handle java_thread);

}  // namespace bromo::jvmti
