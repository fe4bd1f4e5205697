// ThreadInfo: snapshots of threads, turned into objects afterwards. Several are taken in one stop
// of the world, and a single one in a handshake.
#include <algorithm>
#include <unordered_map>
#include <vector>

#include "api/management/functions.h"
#include "api/management/threads.h"
#include "base/os/os.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "heap/heap.h"
#include "layout/frames/carrier_view.h"
#include "linker/tables/well_known.h"
#include "runtime/frames/stack_trace.h"
#include "runtime/frames/thread_snapshot.h"
#include "runtime/monitors/monitors.h"
#include "runtime/objects/object_builder.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"

namespace bromo::management {
namespace {

constinit linker::BootClass info_class{"java/lang/management/ThreadInfo"};
linker::BootMethod info_constructor{
    info_class, "<init>",
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
    "[Ljava/lang/Object;[I[Ljava/lang/Object;)V"};

struct Request {
  jlongArray ids;  // Null for all threads.
  jint max_depth;  // Negative for no limit.
  bool wants_monitors = false;
  bool wants_synchronizers = false;
};

struct Waits {
  int64_t count;
  int64_t millis;
};

struct Snapshot {
  Handle java_thread;  // Null if no live thread has the id.
  int32_t state = 0;
  Handle lock;
  Handle lock_owner;
  Waits blocked{};
  Waits waited{};
  std::vector<TraceEntry> stack;
  std::vector<Handle> monitors;
  std::vector<int32_t> monitor_depths;
  std::vector<Handle> synchronizers;
};

Waits summarize(const WaitRecord& record) {
  if (!load_relaxed(thread_switches.contention_times)) return {record.count, -1};
  const int64_t unfinished = record.since == 0 ? 0 : os::monotonic_nanos() - record.since;
  return {record.count, (record.total_nanos + unfinished) / os::kNanosPerMilli};
}

// A hidden activation's monitor counts as its nearest visible caller's.
int32_t visible_depth(const ThreadRecord& target, int32_t depth) {
  int32_t visible = 0;
  for (ActivationWalker walker{target}; depth > 0; walker.next(), --depth) {
    if (!runtime::is_hidden_frame(walker.method())) ++visible;
  }
  return visible;
}

void add_monitors(Thread& self, const ThreadRecord& target, Snapshot& snapshot) {
  for_each_held_monitor(target, [&](HeldMonitor held) {
    const int32_t depth = held.depth < 0 ? -1 : visible_depth(target, held.depth);
    if (depth >= static_cast<int32_t>(snapshot.stack.size())) return;
    snapshot.monitors.push_back(self.handle(held.object));
    snapshot.monitor_depths.push_back(depth);
  });
}

Snapshot take_snapshot(Thread& self, const Thread& target, Obstacle obstacle,
                       const Request& request) {
  constexpr int32_t kInNativeCode = 0x400000;
  const bool is_carrying = target.current_thread != target.carrier_thread;
  const bool is_native = &target != &self && !is_carrying && target.state == ThreadState::kNative;
  const JavaThreadStatus status =
      is_carrying ? JavaThreadStatus::kWaiting : runtime::status_of(target.carrier_thread);
  const ThreadRecord own_frames = carrier_view(target);
  Snapshot snapshot{
      .java_thread = self.handle(target.carrier_thread),
      .state = raw(status) | (is_native ? kInNativeCode : 0),
      .lock = self.handle(obstacle.lock),
      .lock_owner = self.handle(obstacle.owner),
      .blocked = summarize(target.blocked_on_monitors),
      .waited = summarize(target.waited),
      .stack = runtime::capture_stack(self, own_frames,
                                      request.max_depth < 0 ? SIZE_MAX : request.max_depth),
  };
  if (request.wants_monitors) add_monitors(self, own_frames, snapshot);
  return snapshot;
}

// Nothing but the synchronizers themselves records who holds them.
void add_synchronizers(Thread& self, std::vector<Snapshot>& snapshots) {
  std::unordered_multimap<uint32_t, Snapshot*> by_thread;
  for (Snapshot& each : snapshots) by_thread.emplace(each.java_thread.peek().bits(), &each);
  heap::for_each_object([&](Ref object) {
    const Ref owner = runtime::synchronizer_owner(object);
    if (owner.is_null()) return;
    for (auto [each, end] = by_thread.equal_range(owner.bits()); each != end; ++each) {
      each->second->synchronizers.push_back(self.handle(object));
    }
  });
}

Snapshot take_only_snapshot(Thread& self, const Request& request) {
  const ThreadListScope list{self};
  Thread* target =
      runtime::find_platform_thread(heap::elements<int64_t>(handle_of(request.ids))[0]);
  if (target == nullptr) return {};
  const ThreadStop stop{self, *target};
  return take_snapshot(self, *target, find_obstacle(self, *target), request);
}

std::vector<Snapshot> take_snapshots(Thread& self, const Request& request) {
  if (request.ids != nullptr && heap::array_length(handle_of(request.ids)) == 1 &&
      !request.wants_synchronizers)
    return {take_only_snapshot(self, request)};
  std::vector<Snapshot> snapshots;
  const WorldStop stop{self, "thread dump"};
  std::vector<const Thread*> targets;
  if (request.ids == nullptr) {
    for_each_java_thread([&](const Thread& target) { targets.push_back(&target); });
  } else {
    for (const int64_t id : heap::elements<int64_t>(handle_of(request.ids)))
      targets.push_back(runtime::find_platform_thread(id));
  }
  const Obstacles obstacles;
  for (const Thread* target : targets) {
    snapshots.push_back(target == nullptr
                            ? Snapshot{}
                            : take_snapshot(self, *target, obstacles.of(*target), request));
  }
  if (request.wants_synchronizers) add_synchronizers(self, snapshots);
  return snapshots;
}

Throws<Handle> new_object_array(Thread& thread, const std::vector<Handle>& objects) {
  const auto length = static_cast<int32_t>(objects.size());
  return runtime::build_array(
      thread, heap::allocate_array(thread, *linker::well_known.object_array, length),
      [&](uint32_t i) -> Throws<Handle> { return objects[i]; });
}

Throws<Handle> new_thread_info(Thread& thread, const Snapshot& snapshot) {
  if (snapshot.java_thread.is_null()) return Handle{};
  const auto stack = runtime::to_stack_trace_elements(thread, snapshot.stack);
  if (!stack) return stack;
  const auto monitors = new_object_array(thread, snapshot.monitors);
  if (!monitors) return monitors;
  const auto synchronizers = new_object_array(thread, snapshot.synchronizers);
  if (!synchronizers) return synchronizers;
  const auto depths = heap::allocate_array(thread, linker::primitive_array_class(ValueKind::kInt),
                                           heap::array_length(*monitors));
  if (!depths) return depths;
  std::copy(snapshot.monitor_depths.begin(), snapshot.monitor_depths.end(),
            heap::elements<int32_t>(*depths).begin());
  return info_constructor.construct(
      thread, {snapshot.java_thread, snapshot.state, snapshot.lock, snapshot.lock_owner,
               snapshot.blocked.count, snapshot.blocked.millis, snapshot.waited.count,
               snapshot.waited.millis, *stack, *monitors, *depths, *synchronizers});
}

// Into `infos`, or a new array if that is null.
Throws<Handle> describe_threads(Thread& thread, const Request& request, Handle infos) {
  const std::vector<Snapshot> snapshots = take_snapshots(thread, request);
  return runtime::build_array(
      thread,
      infos.is_null() ? info_class.allocate_array(thread, static_cast<int32_t>(snapshots.size()))
                      : infos,
      [&](uint32_t i) { return new_thread_info(thread, snapshots[i]); });
}

jint get_thread_info(JNIEnv* env, jlongArray ids, jint max_depth, jobjectArray infos) {
  return enter(env, [&](Thread& thread) {
    return describe_threads(thread, {ids, max_depth}, handle_of(infos)) ? 0 : -1;
  });
}

jobjectArray dump_threads(JNIEnv* env, jlongArray ids, jboolean monitors, jboolean synchronizers,
                          jint max_depth) {
  return enter(env, [&](Thread& thread) {
    return describe_threads(thread, {ids, max_depth, monitors != 0, synchronizers != 0}, {});
  });
}

}  // namespace

void add_thread_info_functions(FunctionTable& table) {
  table.set(Slot::kGetThreadInfo, get_thread_info);
  table.set(Slot::kDumpThreads, dump_threads);
}

}  // namespace bromo::management
