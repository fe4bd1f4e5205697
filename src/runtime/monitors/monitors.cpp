// A monitor is two header bits, its owner's lock entries, and a queue only while threads wait.
#include "runtime/monitors/monitors.h"

#include <algorithm>

#include "base/os/os.h"
#include "runtime/continuations/continuations.h"
#include "runtime/monitors/monitor_protocol.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/virtual_threads.h"
#include "threads/lock_reservations.h"
#include "threads/recorder_hooks.h"
#include "threads/safepoint.h"

namespace bromo::runtime {
namespace {

using State = Waiter::State;

// Returns whether the thread had to wait.
bool acquire(Thread& thread, Handle object) {
  if (try_enter(thread, object)) return false;
  thread.awaited_object = object.peek();
  announce_monitor(thread, MonitorEvent::kContended, object, 0);
  acquire_awaited(thread, false);
  return true;
}

// Null if no entry is for the object.
LockEntry* newest_entry(std::span<LockEntry> entries, Ref object) {
  const auto found =
      std::ranges::find(entries.rbegin(), entries.rend(), object, &LockEntry::object);
  return found == entries.rend() ? nullptr : &*found;
}

// Before the lock stack is changed anywhere but above its gap.
void close_gap_in_locks(const Thread& thread) {
  if (!thread.frozen_locks.chunk.is_null()) thaw_all_frames(thread);
}

LockEntry* oldest_entry(const Thread& thread, Ref object) {
  close_gap_in_locks(thread);
  LockEntry* entry = std::find_if(thread.lock_base, thread.lock_top,
                                  [&](const LockEntry& each) { return each.object == object; });
  return entry == thread.lock_top ? nullptr : entry;
}

bool holds_from_jni(const Thread& thread, Ref object) {
  return std::find(thread.jni_locks.begin(), thread.jni_locks.end(), object) !=
         thread.jni_locks.end();
}

Thrown raise_not_owner(Thread& thread) {
  return thread.raise(Error::kIllegalMonitorState, "current thread is not owner");
}

// Returns whether the thread was notified, in which case it has also been woken to enter.
bool await_notification(Thread& thread, Waiter& waiter, int64_t deadline) {
  bool has_time = true;
  while (has_time && load_acquire(waiter.state) == State::kWaiting && !is_interrupted(thread)) {
    const BlockedScope blocked{thread};
    has_time = thread.wakeup.park(deadline);
  }
  {
    MonitorQueues queue{thread.awaited_object};
    if (waiter.state == State::kWaiting) {
      queue.remove(waiter);
      return false;
    }
  }
  sleep_until_woken(thread, waiter);
  return true;
}

}  // namespace

bool holds_monitor(const Thread& thread, Ref object) {
  if (lock_state(object) == LockState::kFree) return false;
  const auto has_it = [&](std::span<LockEntry> entries) {
    return newest_entry(entries, object) != nullptr;
  };
  if (std::ranges::any_of(thread.thawed_locks(), has_it) || holds_from_jni(thread, object))
    return true;
  std::vector<LockEntry> frozen = copy_frozen_locks(thread);
  return has_it(frozen);
}

void for_each_locked_object(const ThreadRecord& thread, FunctionRef<void(Ref)> visit) {
  for (const std::span<LockEntry> entries : thread.thawed_locks()) {
    for (const LockEntry& entry : entries) visit(entry.object);
  }
  for (const LockEntry& entry : copy_frozen_locks(thread)) visit(entry.object);
}

void enter_monitor(Thread& thread, Handle object) {
  const bool is_recursive = holds_monitor(thread, object.peek());
  const bool has_waited = !is_recursive && acquire(thread, object);
  thread.push_lock({object.peek(), is_recursive ? 1U : 0U});
  if (has_waited) announce_monitor(thread, MonitorEvent::kEntered, object, 0);
}

Throws<void> exit_monitor(Thread& thread, Handle object) {
  if (newest_entry(thread.thawed_locks()[0], object.peek()) == nullptr) close_gap_in_locks(thread);
  LockEntry* entry = newest_entry(thread.thawed_locks()[0], object.peek());
  if (entry == nullptr) return raise_not_owner(thread);
  if (entry->is_recursive == 0) release(entry->object);
  thread.lock_top = std::copy(entry + 1, thread.lock_top, entry);
  return {};
}

// While JNI holds an object, all its entries in the lock stack count as recursive.
void enter_monitor_from_jni(Thread& thread, Handle object) {
  revoke_reservation(thread, object);
  const bool has_waited = !holds_monitor(thread, object.peek()) && acquire(thread, object);
  if (LockEntry* entry = oldest_entry(thread, object.peek())) entry->is_recursive = 1;
  thread.jni_locks.push_back(object.peek());
  if (has_waited) announce_monitor(thread, MonitorEvent::kEntered, object, 0);
}

Throws<void> exit_monitor_from_jni(Thread& thread, Handle object) {
  const Ref ref = object.peek();
  const auto lock = std::find(thread.jni_locks.begin(), thread.jni_locks.end(), ref);
  if (lock == thread.jni_locks.end()) return raise_not_owner(thread);
  thread.jni_locks.erase(lock);
  if (holds_from_jni(thread, ref)) return {};
  if (LockEntry* entry = oldest_entry(thread, ref)) {
    entry->is_recursive = 0;
  } else {
    release(ref);
  }
  return {};
}

void release_jni_monitors(Thread& thread) {
  const HandleScope scope{thread};
  while (!thread.jni_locks.empty()) {
    BROMO_CHECK(exit_monitor_from_jni(thread, thread.handle(thread.jni_locks.back())));
  }
}

void release_locks_above(Thread& thread, size_t depth) {
  BROMO_ASSERT(depth >= thread.frozen_locks.end);
  while (thread.lock_depth() > depth) {
    const LockEntry entry = *--thread.lock_top;
    if (entry.is_recursive == 0) release(entry.object);
  }
}

// The thread's lock entries stay as they are: `awaited_object` says that they do not count for now.
Throws<void> wait_on_monitor(Thread& thread, Handle object, int64_t millis) {
  if (millis < 0) return thread.raise(Error::kIllegalArgument, "timeout value is negative");
  if (!holds_monitor(thread, object.peek())) return raise_not_owner(thread);
  if (take_interrupt(thread)) {
    announce_monitor(thread, MonitorEvent::kWaited, object, 0);
    return thread.raise(Error::kInterrupted);
  }

  forbid_reservation(thread, object);
  const int64_t deadline = os::deadline_of_timeout(millis);
  Waiter waiter{&thread, State::kWaiting};
  bool was_notified = false;
  {
    const JavaStatusScope status{
        thread, millis == 0 ? JavaThreadStatus::kWaiting : JavaThreadStatus::kTimedWaiting};
    thread.awaited_object = object.peek();
    thread.is_waiting = true;
    MonitorQueues{object.peek()}.append(waiter);
    release(object.peek());
    was_notified = await_notification(thread, waiter, deadline);
    thread.is_waiting = false;
  }
  acquire_awaited(thread, waiter.has_successors);
  announce_monitor(thread, MonitorEvent::kWaited, object, !was_notified && !is_interrupted(thread));
  if (!was_notified && take_interrupt(thread)) return thread.raise(Error::kInterrupted);
  return {};
}

// A notified thread is not woken: it only joins the threads that wait to enter.
Throws<void> notify_monitor(Thread& thread, Handle object, bool all) {
  const Ref ref = object.peek();
  if (!holds_monitor(thread, ref)) return raise_not_owner(thread);
  if (load_relaxed(ref.header()).hash_state() == HashState::kNone)
    return {};  // Nobody ever waited.
  uint32_t count = 0;
  MonitorQueues queue{ref};
  while (Waiter* waiter = queue.take_first(MonitorQueues::Kind::kWaitSet)) {
    inflate(ref);
    if (waiter->thread != nullptr) {
      mark_blocked(*waiter->thread);
    } else {
      mark_notified(Handle{waiter->virtual_thread}.peek());
    }
    store_release(waiter->state, State::kEntering);
    queue.append(*waiter);
    ++count;
    if (!all) break;
  }
  notify_recorder(recorder_hooks.monitor_notified, thread, object, count);
  return {};
}

}  // namespace bromo::runtime
