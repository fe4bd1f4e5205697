#include "api/management/threads.h"

#include "runtime/frames/thread_snapshot.h"
#include "runtime/monitors/monitors.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"

namespace bromo::management {

namespace {

// Only its lock stack says what a thread owns, so finding an owner means looking at them all. This
// has what the last such search saw: for the bits of each object, the id of a platform thread. It
// is only a guess by now, and belongs to whoever holds the list of threads.
[[clang::no_destroy]] std::unordered_map<uint32_t, int64_t> likely_owners;

// The thread is stopped.
void for_each_owned(const Thread& thread, FunctionRef<void(Ref)> visit) {
  const auto visit_unless_awaited = [&](Ref object) {
    if (object != thread.awaited_object) visit(object);
  };
  runtime::for_each_locked_object(thread, visit_unless_awaited);
  std::ranges::for_each(thread.jni_locks, visit_unless_awaited);
}

Ref ask_likely_owner(Thread& self, Handle monitor) {
  const auto guess = likely_owners.find(monitor.peek().bits());
  Thread* thread =
      guess == likely_owners.end() ? nullptr : runtime::find_platform_thread(guess->second);
  if (thread == nullptr) return {};
  const ThreadStop stop{self, *thread};
  return thread->awaited_object != monitor.peek() && runtime::holds_monitor(*thread, monitor.peek())
             ? thread->current_thread
             : Ref{};
}

Ref find_owner(Thread& self, Handle monitor) {
  if (load_relaxed(monitor.peek().header()).lock_state() == LockState::kFree) return {};
  Ref owner = ask_likely_owner(self, monitor);
  if (!owner.is_null()) return owner;
  likely_owners.clear();
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    // A thread that is taking its first lock just now may be missed.
    if (load_relaxed(thread->lock_top) == load_relaxed(thread->lock_base) &&
        thread->jni_locks.empty())
      continue;
    const ThreadStop stop{self, *thread};
    if (thread->carrier_thread.is_null()) continue;
    for_each_owned(*thread, [&](Ref object) {
      likely_owners[object.bits()] = runtime::thread_id_of(thread->carrier_thread);
      if (object == monitor.peek()) owner = thread->current_thread;
    });
  }
  return owner;
}

Obstacle obstacle_of(const Thread& thread, FunctionRef<Ref(Ref monitor)> owner_of) {
  if (thread.current_thread != thread.carrier_thread)
    return {thread.current_thread, thread.current_thread};
  const JavaThreadStatus status = runtime::status_of(thread.carrier_thread);
  if (status == JavaThreadStatus::kParked || status == JavaThreadStatus::kTimedParked) {
    const Ref blocker = runtime::park_blocker_of(thread.carrier_thread);
    return {blocker, runtime::synchronizer_owner(blocker)};
  }
  if (status == JavaThreadStatus::kRunnable || thread.awaited_object.is_null()) return {};
  return {thread.awaited_object, owner_of(thread.awaited_object)};
}

}  // namespace

void for_each_internal_thread(Thread& self, FunctionRef<void(const Thread&)> visit) {
  const ThreadListScope list{self};
  for (const Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    if (load_acquire(thread->carrier_thread).is_null()) visit(*thread);
  }
}

void for_each_java_thread(FunctionRef<void(Thread&)> visit) {
  for (Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    const Ref java_thread = load_acquire(thread->carrier_thread);
    if (!java_thread.is_null() && runtime::thread_behind(java_thread) == thread) visit(*thread);
  }
}

Obstacles::Obstacles() {
  for (const Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    for_each_owned(*thread,
                   [&](Ref object) { monitor_owners_[object.bits()] = thread->current_thread; });
  }
}

Obstacle Obstacles::of(const Thread& thread) const {
  return obstacle_of(thread, [&](Ref monitor) {
    const auto owner = monitor_owners_.find(monitor.bits());
    return owner == monitor_owners_.end() ? Ref{} : owner->second;
  });
}

Obstacle find_obstacle(Thread& self, const Thread& thread) {
  return obstacle_of(thread, [&](Ref monitor) { return find_owner(self, self.handle(monitor)); });
}

}  // namespace bromo::management
