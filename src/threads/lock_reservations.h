// Lock reservation (Kawachiya and others, OOPSLA 2002). A busy thread that locks an object leaves
// it held for good, with its own number in the header. From then on it enters and leaves that
// monitor through its lock stack alone, where every such entry counts as recursive.
//
// Any other thread must first revoke the reservation, with a handshake. A hashed object is never
// reserved, so hashing it before that keeps it an ordinary monitor.
#pragma once

#include "threads/thread.h"

namespace bromo {

// Lets the calling thread reserve locks, if a number is free and its revocations have been cheap.
void start_reserving_locks(Thread& thread);
// `thread` is the caller, or is stopped.
void stop_reserving_locks(Thread& thread);
// Turns each reserved lock that the thread is inside into an ordinary one. `thread` is the caller,
// or is stopped.
void settle_reserved_locks(Thread& thread);
// Ends the object's reservation, and returns whether it had one. It reaches a safepoint only if
// that was another thread's.
bool revoke_reservation(Thread& self, Handle object);

}  // namespace bromo
