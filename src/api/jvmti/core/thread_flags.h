// Turning what agents have asked of a Java thread into the flags of the thread that runs it.
#pragma once

#include "threads/thread.h"

namespace bromo::jvmti {

// Sets the flags of `target`, and moves to the interpreter the frames that have to be there.
// `target` is `self`, or the world is stopped.
void update_thread(Thread& self, Thread& target);
// Like `update_thread`, for whichever thread runs that Java thread, if any. The world is stopped.
void update_java_thread(Thread& self, Handle java_thread);

// Makes the thread, which is the caller or is stopped, call `handle_tool_requests` soon.
void post_tool_request(Thread& thread);

}  // namespace bromo::jvmti
