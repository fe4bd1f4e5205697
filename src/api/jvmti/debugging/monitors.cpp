// Who holds and who awaits the monitors of objects, and the events of contention.

#include "runtime/monitors/monitors.h"

#include <map>

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/events.h"
#include "api/jvmti/core/hooks.h"
#include "api/jvmti/core/thread_states.h"
#include "api/jvmti/debugging/execution_events.h"
#include "api/jvmti/debugging/frame_edits.h"
#include "api/jvmti/inspection/stacks.h"
#include "layout/frames/held_monitors.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

using Callbacks = jvmtiEventCallbacks;

struct Owned {
  std::vector<Handle> objects;
  std::vector<jint> depths;
};

// Keyed by depth. JNI's depth, -1, comes last.
using Acquisitions = std::multimap<uint32_t, Handle>;

// Adds the locks that the optimizer has elided. Returns the depth of a frame that has to be edited
// first, if the locked object itself is scalar-replaced.
std::optional<jint> add_elided(Thread& self, Handle java_thread, const ThreadRecord& stack,
                               Acquisitions& acquisitions) {
  jint depth = 0;
  for (ActivationWalker each = newest_visible(stack); !each.done(); each.next(), ++depth) {
    for (const ValueLocation object : elided_locks_of(each)) {
      runtime::FrameValues values{each.frame()};
      if (!apply_edit(self, java_thread, stack, values) &&
          object.in == ValueLocation::In::kVirtualObject)
        return depth;
      acquisitions.emplace(
          depth, value_of_bits(self, ValueKind::kReference, values.read(object)).as_handle());
    }
  }
  return {};
}

jvmtiError find_acquisitions(Thread& self, Handle java_thread, Acquisitions& acquisitions) {
  for (;;) {
    std::optional<jint> unedited;
    const jvmtiError error = with_stack(self, java_thread, [&](const ThreadRecord& stack) {
      acquisitions.clear();
      const int32_t hidden_count = stack_height(stack) - height_of(newest_visible(stack));
      for_each_held_monitor(stack, [&](HeldMonitor held) {
        acquisitions.emplace(held.depth < 0 ? -1 : held.depth - hidden_count,
                             self.handle(held.object));
      });
      unedited = add_elided(self, java_thread, stack, acquisitions);
      return JVMTI_ERROR_NONE;
    });
    if (!unedited) return error;
    // Any other failure means that the thread has run on.
    if (begin_edit(self, java_thread, *unedited) == JVMTI_ERROR_OUT_OF_MEMORY)
      return JVMTI_ERROR_OUT_OF_MEMORY;
  }
}

// Finds each monitor once, at the newest activation that holds it.
jvmtiError find_owned(Thread& self, Handle java_thread, Owned& owned) {
  Acquisitions acquisitions;
  if (const jvmtiError error = find_acquisitions(self, java_thread, acquisitions)) return error;
  for (const auto& [depth, object] : acquisitions) {
    if (std::ranges::count(owned.objects, object.peek(), &Handle::peek) != 0) continue;
    owned.objects.push_back(object);
    owned.depths.push_back(static_cast<jint>(depth));
  }
  return JVMTI_ERROR_NONE;
}

jvmtiError get_owned(Call& call, JavaThread target, jint& count, jobject*& monitors) {
  Owned owned;
  if (const jvmtiError error = find_owned(call.thread(), target, owned)) return error;
  call.give_all(owned.objects, count, monitors);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_owned_with_depths(Call& call, JavaThread target, jint& count,
                                 jvmtiMonitorStackDepthInfo*& infos) {
  Owned owned;
  if (const jvmtiError error = find_owned(call.thread(), target, owned)) return error;
  count = static_cast<jint>(owned.objects.size());
  infos = allocate_array<jvmtiMonitorStackDepthInfo>(count);
  for (jint i = 0; i < count; ++i) {
    call.give(infos[i].monitor, owned.objects[i].peek());
    infos[i].stack_depth = owned.depths[i];
  }
  return JVMTI_ERROR_NONE;
}

// A thread that has been notified only waits to enter.
bool awaits_notification(const ThreadRecord& stack, Ref java_thread) {
  return stack.is_waiting &&
         (status_bits(java_thread) & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) == 0;
}

jvmtiError get_contended(Call& call, JavaThread target, jobject& monitor) {
  return with_stack(call.thread(), target, [&](const ThreadRecord& stack) {
    call.give(monitor, awaits_notification(stack, target.peek()) ? Ref{} : stack.awaited_object);
    return JVMTI_ERROR_NONE;
  });
}

// The specification leaves virtual threads out.
jvmtiError get_usage(Call& call, Object object, jvmtiMonitorUsage& usage) {
  Thread& self = call.thread();
  const WorldStop stop{self, "monitor usage"};
  const Ref monitor = object.peek();
  usage = {};
  std::vector<Handle> entering;
  std::vector<Handle> waiting;
  for (const Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    const Ref java_thread = thread->current_thread;
    if (java_thread.is_null() || is_virtual(java_thread)) continue;
    if (thread->awaited_object == monitor) {
      (awaits_notification(*thread, java_thread) ? waiting : entering)
          .push_back(self.handle(java_thread));
    } else if (runtime::holds_monitor(*thread, monitor)) {
      call.give(usage.owner, java_thread);
      for_each_held_monitor(
          *thread, [&](HeldMonitor held) { usage.entry_count += held.object == monitor ? 1 : 0; });
    }
  }
  call.give_all(entering, usage.waiter_count, usage.waiters);
  call.give_all(waiting, usage.notify_waiter_count, usage.notify_waiters);
  return JVMTI_ERROR_NONE;
}

}  // namespace

void on_monitor(Thread& thread, MonitorEvent event, Handle object, int64_t detail) {
  const HandleScope handles{thread};
  object = thread.handle(object.peek());
  switch (event) {
    case MonitorEvent::kContended: post(thread, &Callbacks::MonitorContendedEnter, object); break;
    case MonitorEvent::kEntered: post(thread, &Callbacks::MonitorContendedEntered, object); break;
    case MonitorEvent::kWait: post(thread, &Callbacks::MonitorWait, object, jlong{detail}); break;
    case MonitorEvent::kWaited:
      post(thread, &Callbacks::MonitorWaited, object, jboolean{detail != 0});
      break;
  }
}

void add_monitor_functions(FunctionTable& table) {
  constexpr During kLive = During::kLive;
  offer<get_owned, kLive, Can::kGetOwnedMonitors>(table.GetOwnedMonitorInfo);
  offer<get_owned_with_depths, kLive, Can::kGetMonitorDepths>(table.GetOwnedMonitorStackDepthInfo);
  offer<get_contended, kLive, Can::kGetContendedMonitor>(table.GetCurrentContendedMonitor);
  offer<get_usage, kLive, Can::kGetMonitorInfo>(table.GetObjectMonitorUsage);
}

}  // namespace bromo::jvmti
