// The VM's side of java.lang.VirtualThread's states. The library schedules; the VM only tells it
// that a thread has unmounted at a monitor, and when that thread should try again.
#pragma once

#include "layout/frames/thread_status.h"
#include "threads/thread.h"

namespace bromo::runtime {

bool is_virtual_thread(Ref java_thread);
// Whether the thread runs a virtual thread's own frames, as opposed to mounting or unmounting it.
bool runs_virtual_thread(const Thread& thread);

// --- Of a virtual thread

Ref carrier_of(Ref virtual_thread);  // Null unless the thread is mounted.
Ref continuation_of(Ref virtual_thread);
JavaThreadStatus virtual_status_of(Ref virtual_thread);

// Called just before the virtual thread unmounts. A `millis` of 0 means for ever.
void mark_blocking(Ref virtual_thread);
void mark_waiting(Ref virtual_thread, int64_t millis);
// The virtual thread no longer waits for a notification, only for the monitor.
void mark_notified(Ref virtual_thread);

// The caller is about to mount the virtual thread, but has to wait first. If the virtual thread is
// queued for a monitor, or has been woken to take one, the threads behind it no longer depend on
// it.
void let_other_waiters_pass(Ref virtual_thread);

// Has the library's unblocker thread schedule the virtual thread. Reaches no safepoint.
void unblock(Ref virtual_thread);
// Waits until there are virtual threads to unblock, and returns the first; their `next` fields link
// them.
Ref take_threads_to_unblock(Thread& thread);

}  // namespace bromo::runtime
