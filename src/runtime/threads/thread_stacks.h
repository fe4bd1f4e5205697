// Finding the frames of any Java thread: platform or virtual, mounted or not.
#pragma once

#include "threads/thread.h"

namespace bromo::runtime {

// Shows the thread's frames and locks as they are at one moment. `visit` reaches no safepoint.
// False if there are none, because the thread has not begun or has ended.
bool visit_stack_of(Thread& thread, Handle java_thread,
                    FunctionRef<void(const ThreadRecord&)> visit);

}  // namespace bromo::runtime
