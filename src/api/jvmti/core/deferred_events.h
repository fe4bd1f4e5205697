// The events of collections and of code. They arise where an agent could do next to nothing, so all
// but a collection's start and end wait for a thread of their own.
#pragma once

#include "api/jvmti/core/environment.h"
#include "threads/thread.h"

namespace bromo::jvmti {

// Starts the thread that posts deferred events, if it is needed by now.
void start_deferred_events(Thread& thread);

// Posts the waiting events, on the caller's thread.
void post_deferred_events(Thread& thread);
// Posts only the ObjectFree events of one environment.
void post_freed_tags(Thread& thread, Environment& env);
// ForceGarbageCollection. The caller posts every ObjectFree event that no other thread has begun
// to.
void collect_and_post_freed_tags(Thread& thread);

}  // namespace bromo::jvmti
