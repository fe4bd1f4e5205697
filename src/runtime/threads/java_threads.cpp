#include "runtime/threads/java_threads.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <unordered_map>

#include "base/mutex.h"
#include "base/os/os.h"
#include "heap/access.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"
#include "threads/safepoint.h"

namespace bromo::runtime {

namespace {

using linker::BootField;

// The library reads this field as "is alive".
BootField vm_thread_field{library::thread_class, "eetop"};
BootField id_field{library::thread_class, "tid"};
BootField park_blocker_field{library::thread_class, "parkBlocker"};

BootField status_field{library::thread_holder_class, "threadStatus"};
BootField priority_field{library::thread_holder_class, "priority"};

constinit Mutex counts_mutex;
constinit ConditionVariable user_thread_ended;
constinit ThreadCounts counts;
// Guarded by `counts_mutex`.
[[clang::no_destroy]] std::unordered_map<int64_t, Thread*> threads_by_id;

Thrown raise_sleep_interrupted(Thread& thread) {
  return thread.raise(Error::kInterrupted, "sleep interrupted");
}

}  // namespace

JavaStatusScope::JavaStatusScope(Thread& thread, JavaThreadStatus status)
    : thread_{thread},
      outer_status_{status_of(thread.carrier_thread)},
      record_{status == JavaThreadStatus::kBlocked ? thread.blocked_on_monitors : thread.waited} {
  set_status(thread_.carrier_thread, status);
  ++record_.count;
  record_.since = os::monotonic_nanos();
}

JavaStatusScope::~JavaStatusScope() {
  record_.total_nanos += os::monotonic_nanos() - std::exchange(record_.since, 0);
  set_status(thread_.carrier_thread, outer_status_);
}

void mark_blocked(Thread& waiter) { set_status(waiter.carrier_thread, JavaThreadStatus::kBlocked); }

bool is_interrupted(const Thread& thread) {
  return !thread.carrier_thread.is_null() &&
         heap::load<bool>(thread.carrier_thread, library::thread_interrupted.offset(),
                          heap::Order::kVolatile);
}

bool take_interrupt(Thread& thread) {
  if (!is_interrupted(thread)) return false;
  atomic_exchange(library::thread_interrupted.at<bool>(thread.carrier_thread), false);
  return true;
}

Thread* thread_behind(Ref java_thread) {
  return load_acquire(vm_thread_field.at<Thread*>(java_thread));
}

JavaThreadStatus status_of(Ref java_thread) {
  const Ref holder = holder_of(java_thread);
  if (holder.is_null()) return JavaThreadStatus::kNew;
  return load_acquire(status_field.at<JavaThreadStatus>(holder));
}

int64_t thread_id_of(Ref java_thread) { return id_field.at<int64_t>(java_thread); }

std::string thread_name_of(Ref java_thread) {
  const Ref name = library::thread_name.get(java_thread);
  return name.is_null() ? std::string{} : linker::string_to_utf8(name);
}

int32_t priority_of(Ref java_thread) { return priority_field.at<int32_t>(holder_of(java_thread)); }

void set_priority(Ref java_thread, int32_t priority) {
  priority_field.at<int32_t>(holder_of(java_thread)) = priority;
}

Ref park_blocker_of(Ref java_thread) { return park_blocker_field.get(java_thread); }

bool is_platform_thread(const Thread& thread) {
  const JavaThreadStatus status = status_of(thread.carrier_thread);
  return status != JavaThreadStatus::kNew && status != JavaThreadStatus::kTerminated;
}

Thread* find_platform_thread(int64_t id) {
  const MutexLock lock{counts_mutex};
  const auto found = threads_by_id.find(id);
  return found == threads_by_id.end() ? nullptr : found->second;
}

void interrupt(Ref java_thread) {
  if (Thread* target = thread_behind(java_thread)) {
    target->wakeup.unpark();
    target->permit.unpark();
  }
}

void unpark(Ref java_thread) {
  if (Thread* target = thread_behind(java_thread)) target->permit.unpark();
}

Throws<void> sleep(Thread& thread, int64_t nanos) {
  if (nanos < 0)
    return thread.raise(Error::kIllegalArgument, "nanosecond timeout value out of range");
  const int64_t deadline = os::deadline_after(nanos);
  if (take_interrupt(thread)) return raise_sleep_interrupted(thread);
  {
    const JavaStatusScope status{thread, JavaThreadStatus::kSleeping};
    do {
      const BlockedScope blocked{thread};
      if (nanos == 0) os::yield();
      thread.wakeup.park(deadline);
    } while (!is_interrupted(thread) && os::monotonic_nanos() < deadline);
  }
  if (take_interrupt(thread)) return raise_sleep_interrupted(thread);
  return {};
}

void park(Thread& thread, int64_t deadline, os::Clock clock) {
  if (thread.permit.try_take()) {
    ++thread.waited.count;
    return;
  }
  // An interrupted thread does not wait, but still uses up its permit.
  if (is_interrupted(thread)) deadline = 0;
  const JavaStatusScope status{thread, deadline == os::kNoDeadline
                                           ? JavaThreadStatus::kParked
                                           : JavaThreadStatus::kTimedParked};
  const BlockedScope blocked{thread};
  clock == os::Clock::kWall ? thread.permit.park_until_wall_time(deadline)
                            : thread.permit.park(deadline);
}

void set_native_thread_name(Thread& thread, std::string_view name) {
  constexpr size_t kLongestName = 15;
  // Naming the first thread would rename the program that embeds the VM.
  if (thread.os_id == getpid()) return;
  pthread_setname_np(pthread_self(), std::string{name.substr(0, kLongestName)}.c_str());
}

void wait_for_other_user_threads(Thread& thread) {
  const bool counts_itself = !thread.is_daemon && is_platform_thread(thread);
  const BlockedScope blocked{thread};
  const MutexLock lock{counts_mutex};
  while (counts.live - counts.daemons > (counts_itself ? 1 : 0)) {
    user_thread_ended.wait(counts_mutex);
  }
}

ThreadCounts thread_counts() {
  const MutexLock lock{counts_mutex};
  return counts;
}

void reset_peak_thread_count() {
  const MutexLock lock{counts_mutex};
  counts.peak = counts.live;
}

Ref holder_of(Ref java_thread) {
  return java_thread.is_null() ? Ref{} : library::thread_holder.get(java_thread);
}

void set_status(Ref java_thread, JavaThreadStatus status) {
  const Ref holder = holder_of(java_thread);
  if (!holder.is_null()) store_release(status_field.at<JavaThreadStatus>(holder), status);
}

void bind(Thread& thread, Handle java_thread) {
  thread.current_thread = thread.carrier_thread = java_thread.peek();
  // A full fence: an interrupter either sees the thread, or is seen by the thread's first wait.
  atomic_exchange(vm_thread_field.at<Thread*>(java_thread.peek()), &thread);
}

void unbind(Thread& thread) {
  store_release(vm_thread_field.at<Thread*>(thread.carrier_thread), nullptr);
}

void become_runnable(Thread& thread) {
  thread.is_daemon = library::thread_holder_daemon.at<bool>(holder_of(thread.carrier_thread));
  const MutexLock lock{counts_mutex};
  threads_by_id[thread_id_of(thread.carrier_thread)] = &thread;
  set_status(thread.carrier_thread, JavaThreadStatus::kRunnable);
  ++counts.started;
  counts.peak = std::max(counts.peak, ++counts.live);
  if (thread.is_daemon) ++counts.daemons;
}

void count_end(const Thread& thread) {
  const MutexLock lock{counts_mutex};
  threads_by_id.erase(thread_id_of(thread.carrier_thread));
  --counts.live;
  if (thread.is_daemon) {
    --counts.daemons;
  } else {
    user_thread_ended.notify_all();
  }
}

}  // namespace bromo::runtime
