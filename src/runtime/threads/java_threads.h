// The state of a java.lang.Thread: status, interruption, sleep and park.
#pragma once

#include <string>
#include <string_view>

#include "base/os/os.h"
#include "layout/frames/thread_status.h"
#include "threads/thread.h"

namespace bromo::runtime {

using bromo::JavaThreadStatus;

// Gives the running thread's Java thread, if it has one, a waiting or blocked status for as long as
// the scope lasts.
class JavaStatusScope : Immovable {
 public:
  JavaStatusScope(Thread& thread, JavaThreadStatus status);
  ~JavaStatusScope();

 private:
  Thread& thread_;
  JavaThreadStatus outer_status_;
  WaitRecord& record_;
};

// Sets the blocked status of a thread that a notification has moved from waiting to entering.
void mark_blocked(Thread& waiter);

// `is_interrupted` and `take_interrupt` return false for a thread without a Java thread. Neither
// reaches a safepoint.
bool is_interrupted(const Thread& thread);
// Returns and clears the interrupt flag, as whoever throws InterruptedException must.
bool take_interrupt(Thread& thread);

// --- Of a java.lang.Thread. The caller is running.

// Returns the VM's thread, or null before the Java thread starts and after it ends. The result may
// be stopped or read only inside a ThreadListScope that began before this call.
Thread* thread_behind(Ref java_thread);
JavaThreadStatus status_of(Ref java_thread);
int64_t thread_id_of(Ref java_thread);
std::string thread_name_of(Ref java_thread);
int32_t priority_of(Ref java_thread);
void set_priority(Ref java_thread, int32_t priority);
Ref park_blocker_of(Ref java_thread);
// Whether the thread has a Java thread that is alive.
bool is_platform_thread(const Thread& thread);

// Returns null unless a platform thread with that id is alive. The result has the same restriction
// as that of `thread_behind`.
Thread* find_platform_thread(int64_t id);

// Ends the thread's sleep, wait or park. Java code has already set its interrupt flag.
void interrupt(Ref java_thread);
void unpark(Ref java_thread);

// --- Of the current thread

Throws<void> sleep(Thread& thread, int64_t nanos);
// Parks until the deadline, an unpark or an interrupt.
void park(Thread& thread, int64_t deadline, os::Clock clock);
void set_native_thread_name(Thread& thread, std::string_view name);

// Blocks until `thread` is the only thread left that is not a daemon.
void wait_for_other_user_threads(Thread& thread);

// Counts only Java threads.
struct ThreadCounts {
  int64_t started = 0;
  int32_t live = 0;
  int32_t peak = 0;
  int32_t daemons = 0;
};

ThreadCounts thread_counts();
void reset_peak_thread_count();

// --- For thread_lifecycle.cpp

// Returns the Thread.FieldHolder, which is null until the Java thread's constructor has made it.
Ref holder_of(Ref java_thread);
void set_status(Ref java_thread, JavaThreadStatus status);
// Ties a Java thread to the VM's thread, or unties the two.
void bind(Thread& thread, Handle java_thread);
void unbind(Thread& thread);
// `become_runnable` and `count_end` maintain the thread counts, and the table of
// `find_platform_thread`.
void become_runnable(Thread& thread);
void count_end(const Thread& thread);

}  // namespace bromo::runtime
