// Taking and freeing the lock bits of a header. Private to the monitors.
//
// No wake-up is lost because, whenever a thread is queued to enter, either the header is kInflated,
// which sends the owner's release here, or a woken thread with `has_successors` is on its way to
// make it so. A release frees the lock before the woken thread runs, so running threads may barge
// in: that keeps a hot lock from making every holder sleep.
#pragma once

#include "runtime/monitors/monitor_table.h"

namespace bromo::runtime {

inline LockState lock_state(Ref object) { return load_relaxed(object.header()).lock_state(); }

// Takes the lock if it is free, or becomes free while the thread spins for a moment.
bool try_acquire(Ref object, bool has_successors);
// False if the monitor is free. The object's queue is locked.
bool inflate(Ref object);
// Takes the header of `thread.awaited_object`, and clears that field. The OS thread sleeps.
void acquire_awaited(Thread& thread, bool has_successors);
// The thread has just taken that header. If a tool has suspended it, the others go first.
void yield_while_suspended(Thread& thread);
void sleep_until_woken(Thread& thread, const Waiter& waiter);
void release(Ref object);
// In place of a woken thread with `has_successors` that will not come soon.
void wake_successor(Ref object);

}  // namespace bromo::runtime
