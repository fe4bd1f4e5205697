#include "api/management/threads.h"

#include "linker/boot_members.h"
#include "runtime/java_threads.h"
#include "runtime/monitors.h"
#include "threads/safepoint.h"

namespace bromo::management {
namespace {

using runtime::JavaThreadStatus;

constinit linker::BootClass thread_class{"java/lang/Thread"};
constinit linker::BootField park_blocker{thread_class, "parkBlocker"};
constinit linker::BootClass synchronizer_class{
    "java/util/concurrent/locks/AbstractOwnableSynchronizer"};
constinit linker::BootField exclusive_owner{synchronizer_class, "exclusiveOwnerThread"};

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

Thread* find_java_thread(int64_t id) {
  Thread* found = nullptr;
  for_each_java_thread([&](Thread& thread) {
    if (runtime::thread_id_of(thread.carrier_thread) == id) found = &thread;
  });
  return found;
}

Obstacle obstacle_of(const Thread& thread) {
  const JavaThreadStatus status = runtime::status_of(thread.carrier_thread);
  if (status == JavaThreadStatus::kParked || status == JavaThreadStatus::kTimedParked) {
    const Ref blocker = park_blocker.get(thread.carrier_thread);
    return {blocker, synchronizer_owner(blocker)};
  }
  if (status == JavaThreadStatus::kRunnable || thread.awaited_object.is_null()) return {};
  const Thread* owner = runtime::monitor_owner(thread.awaited_object);
  return {thread.awaited_object, owner == nullptr ? Ref{} : owner->current_thread};
}

Ref synchronizer_owner(Ref object) {
  return synchronizer_class.is_instance(object) ? exclusive_owner.get(object) : Ref{};
}

}  // namespace bromo::management
