#include "runtime/thread_snapshot.h"

#include "runtime/monitors.h"

namespace bromo::runtime {
namespace {

// For each activation, how many visible ones are newer.
std::vector<int32_t> visible_depths(const Thread& target) {
  std::vector<int32_t> depths;
  int32_t visible = 0;
  for (ActivationWalker activations{target}; !activations.done(); activations.next()) {
    depths.push_back(visible);
    if (!is_hidden_frame(activations.method())) ++visible;
  }
  return depths;
}

}  // namespace

ThreadSnapshot take_snapshot(Thread& thread, const Thread& target) {
  using Blocking = ThreadSnapshot::Blocking;
  const Ref java_thread = target.carrier_thread;
  ThreadSnapshot snapshot{thread.handle(java_thread), thread_name_of(java_thread),
                          status_of(java_thread), capture_stack(thread, target, SIZE_MAX)};

  const std::vector<int32_t> depths = visible_depths(target);
  for_each_held_monitor(target, [&](HeldMonitor held) {
    snapshot.locks.push_back(
        {thread.handle(held.object), held.depth < 0 ? -1 : depths[held.depth]});
  });

  if (target.awaited_object.is_null()) {
    snapshot.blocker = thread.handle(park_blocker_of(java_thread));
  } else {
    snapshot.blocker = thread.handle(target.awaited_object);
    snapshot.blocking = target.is_waiting ? Blocking::kWaiting : Blocking::kEntering;
  }
  return snapshot;
}

}  // namespace bromo::runtime
