#include "api/management/threads.h"

#include "runtime/java_threads.h"
#include "runtime/thread_snapshot.h"
#include "threads/safepoint.h"

namespace bromo::management {

using runtime::JavaThreadStatus;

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

Thread* find_java_thread(int64_t id) {
  Thread* found = nullptr;
  for_each_java_thread([&](Thread& thread) {
    if (runtime::thread_id_of(thread.carrier_thread) == id) found = &thread;
  });
  return found;
}

std::vector<const Thread*> find_java_threads(std::span<const int64_t> ids) {
  std::unordered_map<int64_t, const Thread*> by_id;
  for_each_java_thread(
      [&](const Thread& thread) { by_id[runtime::thread_id_of(thread.carrier_thread)] = &thread; });
  std::vector<const Thread*> found;
  found.reserve(ids.size());
  for (const int64_t id : ids) found.push_back(by_id[id]);
  return found;
}

Obstacles::Obstacles() {
  for (const Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    const auto note = [&](Ref object) {
      if (object != thread->awaited_object) monitor_owners_[object.bits()] = thread->current_thread;
    };
    for (const LockEntry& lock : std::span{thread->lock_base, thread->lock_top}) note(lock.object);
    for (const Ref object : thread->jni_locks) note(object);
  }
}

Obstacle Obstacles::of(const Thread& thread) const {
  const JavaThreadStatus status = runtime::status_of(thread.carrier_thread);
  if (status == JavaThreadStatus::kParked || status == JavaThreadStatus::kTimedParked) {
    const Ref blocker = runtime::park_blocker_of(thread.carrier_thread);
    return {blocker, runtime::synchronizer_owner(blocker)};
  }
  if (status == JavaThreadStatus::kRunnable || thread.awaited_object.is_null()) return {};
  const auto owner = monitor_owners_.find(thread.awaited_object.bits());
  return {thread.awaited_object, owner == monitor_owners_.end() ? Ref{} : owner->second};
}

}  // namespace bromo::management
