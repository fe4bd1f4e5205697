// Java monitors. The object is never null.
#pragma once

#include "layout/frames/held_monitors.h"
#include "threads/thread.h"

namespace bromo::runtime {

void enter_monitor(Thread& thread, Handle object);
Throws<void> exit_monitor(Thread& thread, Handle object);
bool holds_monitor(const Thread& thread, Ref object);
// Calls `visit` once for each entry of the lock stack, frozen or not. The thread is the caller, or
// is stopped.
void for_each_locked_object(const ThreadRecord& thread, FunctionRef<void(Ref)> visit);

// JNI's locks need not nest, and outlive the native method that took them.
void enter_monitor_from_jni(Thread& thread, Handle object);
Throws<void> exit_monitor_from_jni(Thread& thread, Handle object);
void release_jni_monitors(Thread& thread);  // Called when the thread detaches.

// Releases the newest locks until `depth` are left. Reaches no safepoint.
void release_locks_above(Thread& thread, size_t depth);

// Object.wait; 0 waits for ever. Maintains the Java thread's status, and checks its interrupt flag.
// An interrupter sets that flag and then unparks `Thread::wakeup`.
Throws<void> wait_on_monitor(Thread& thread, Handle object, int64_t millis);
Throws<void> notify_monitor(Thread& thread, Handle object, bool all);

class MonitorScope : Immovable {
 public:
  MonitorScope(Thread& thread, Handle object) : thread_{thread}, depth_{thread.lock_depth()} {
    enter_monitor(thread, object);
  }
  ~MonitorScope() { release_locks_above(thread_, depth_); }

 private:
  Thread& thread_;
  size_t depth_;
};

}  // namespace bromo::runtime
