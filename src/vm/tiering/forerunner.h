// The thread that works ahead of a program while it starts, on a processor that would be idle. It
// reads class files, touches memory, and makes or recalls methods' first code.
#pragma once

#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::vm {

// Starts the thread, if there is a second processor and an earlier run has left a cache.
void start_forerunner();

// Whether `hand_to_forerunner` may succeed.
bool forerunner_takes_methods();
// Has the thread call `job` for the method soon. Returns false if the thread is gone, or too busy.
// Reaches no safepoint.
bool hand_to_forerunner(Method& method, void (*job)(Thread&, Method&));

}  // namespace bromo::vm
