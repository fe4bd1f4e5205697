// Turning what agents have asked of a Java thread into the flags of the thread that runs it.
#pragma once

#include "threads/thread.h"

namespace bromo::jvmti {

// Sets the flags of `target`, and moves to the interpreter the frames that have to be there. It is
// `self`, or the world is stopped.
void update_thread(Thread& self, Thread& target);
// The same for whichever thread runs that Java thread, if any. The world is stopped.
void update_java_thread(Thread& self, Handle java_thread);

// Makes the thread, which is the caller or is stopped, call `heed_tools` soon.
void request_attention(Thread& thread);

}  // namespace bromo::jvmti
