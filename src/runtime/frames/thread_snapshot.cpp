#include "runtime/frames/thread_snapshot.h"

#include "linker/tables/boot_members.h"
#include "runtime/monitors/monitors.h"
#include "runtime/threads/virtual_threads.h"

namespace bromo::runtime {
namespace {

constinit linker::BootClass synchronizer_class{
    "java/util/concurrent/locks/AbstractOwnableSynchronizer"};
linker::BootField exclusive_owner{synchronizer_class, "exclusiveOwnerThread"};

// For each activation, how many visible ones are newer.
std::vector<int32_t> visible_depths(const ThreadRecord& target) {
  std::vector<int32_t> depths;
  int32_t visible = 0;
  for (ActivationWalker activations{target}; !activations.done(); activations.next()) {
    depths.push_back(visible);
    if (!is_hidden_frame(activations.method())) ++visible;
  }
  return depths;
}

}  // namespace

ThreadSnapshot take_snapshot(const NoSafepoint& scope, Ref java_thread,
                             const ThreadRecord& target) {
  Thread& thread = scope.thread();
  using Blocking = ThreadSnapshot::Blocking;
  const bool is_virtual = is_virtual_thread(java_thread);
  ThreadSnapshot snapshot{
      .java_thread = thread.handle(java_thread),
      .carrier = thread.handle(is_virtual ? target.carrier_thread : Ref{}),
      .name = thread_name_of(java_thread),
      .status = is_virtual ? virtual_status_of(java_thread) : status_of(java_thread),
      .stack = capture_stack(thread, target, SIZE_MAX)};

  const std::vector<int32_t> depths = visible_depths(target);
  for_each_held_monitor(target, [&](HeldMonitor held) {
    snapshot.locks.push_back(
        {thread.handle(held.object), held.depth < 0 ? -1 : depths[held.depth]});
  });
  size_t depth = 0;
  for (ActivationWalker each{target}; !each.done(); each.next(), ++depth) {
    for (const ValueLocation object : elided_locks_of(each)) {
      if (object.in == ValueLocation::In::kVirtualObject)
        snapshot.locks.push_back({{}, depths[depth]});
    }
  }

  if (target.awaited_object.is_null()) {
    snapshot.blocker = thread.handle(park_blocker_of(java_thread));
    snapshot.blocker_owner = thread.handle(synchronizer_owner(snapshot.blocker.peek()));
  } else {
    snapshot.blocker = thread.handle(target.awaited_object);
    // A notified thread waits to enter, though it has not yet run to clear `is_waiting`.
    const bool is_waiting = target.is_waiting && snapshot.status != JavaThreadStatus::kBlocked;
    snapshot.blocking = is_waiting ? Blocking::kWaiting : Blocking::kEntering;
  }
  return snapshot;
}

Ref synchronizer_owner(Ref object) {
  return synchronizer_class.is_instance(object) ? exclusive_owner.get(object) : Ref{};
}

}  // namespace bromo::runtime
