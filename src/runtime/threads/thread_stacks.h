// Finding the frames of any Java thread: platform or virtual, mounted or not.
#pragma once

#include "threads/thread.h"

namespace bromo::runtime {

// Calls `visit` with the thread's frames and locks as they are at one moment. `visit` reaches no
// safepoint. Returns false if there are no frames, because the thread has not begun or has ended.
bool visit_stack_of(Thread& thread, Handle java_thread,
                    FunctionRef<void(const ThreadRecord&)> visit);

}  // namespace bromo::runtime
