// Taking and freeing the lock bits of a header. Private to the monitors.
//
// No wake-up is lost because, whenever a thread is queued to enter, either the header is kInflated,
// which sends the owner's release here, or a woken thread with `has_successors` is on its way to
// inflate it. A release frees the lock before the woken thread runs, so running threads may barge
// in: that keeps a hot lock from making every holder sleep.
#pragma once

#include "runtime/monitors/monitor_table.h"

namespace bromo::runtime {

inline LockState lock_state(Ref object) { return load_relaxed(object.header()).lock_state(); }

// Takes the lock if it is free, or becomes free while the thread spins for a moment.
bool try_acquire(Ref object, bool has_successors);
// Makes the object an ordinary monitor for good, as it must be before any thread waits for it.
// Returns whether it was reserved. It reaches a safepoint only if that was for another thread.
bool forbid_reservation(Thread& thread, Handle object);
// `try_acquire`, for a thread that has not been waiting. If it fails, the object is not reservable.
bool try_enter(Thread& thread, Handle object);
// Sets a held lock to kInflated. Returns false if the monitor is free. The caller has locked the
// object's queue.
bool inflate(Ref object);
// Takes the lock of `thread.awaited_object`, and clears that field. The OS thread sleeps while it
// waits.
void acquire_awaited(Thread& thread, bool has_successors);
// Called when the thread has just taken the lock of `thread.awaited_object`. If a tool has
// suspended the thread, the other waiters go first.
void yield_while_suspended(Thread& thread);
void sleep_until_woken(Thread& thread, const Waiter& waiter);
void release(Ref object);
// Makes sure that the next waiters get woken, in place of a woken thread with `has_successors` that
// will not run soon.
void wake_successor(Ref object);

}  // namespace bromo::runtime
