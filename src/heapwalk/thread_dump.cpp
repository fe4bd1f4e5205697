#include "heapwalk/thread_dump.h"

#include <tsl/robin_map.h>

#include <algorithm>

#include "base/version.h"
#include "heapwalk/objects/values.h"
#include "heapwalk/objects/vm_object_reader.h"

namespace bromo::heapwalk {
namespace {

const char* describe(JavaThreadStatus status) {
  switch (status) {
    case JavaThreadStatus::kNew: return "NEW";
    case JavaThreadStatus::kTerminated: return "TERMINATED";
    case JavaThreadStatus::kRunnable: return "RUNNABLE";
    case JavaThreadStatus::kSleeping: return "TIMED_WAITING (sleeping)";
    case JavaThreadStatus::kWaiting: return "WAITING (on object monitor)";
    case JavaThreadStatus::kTimedWaiting: return "TIMED_WAITING (on object monitor)";
    case JavaThreadStatus::kParked: return "WAITING (parking)";
    case JavaThreadStatus::kTimedParked: return "TIMED_WAITING (parking)";
    case JavaThreadStatus::kBlocked: return "BLOCKED (on object monitor)";
  }
  return "UNKNOWN";
}

const char* activity_of(JavaThreadStatus status) {
  using enum JavaThreadStatus;
  if (status == kBlocked) return "waiting for monitor entry";
  if (status == kWaiting || status == kTimedWaiting) return "in Object.wait()";
  return status == kRunnable ? "runnable" : "waiting on condition";
}

// What the heading of a platform thread needs of its record.
void add_from_record(Memory& memory, const ThreadRecord* record, DumpedThread& thread) {
  thread.newest_frame = memory.read_value(&record->anchor).value_or(0) & ~kNativeAnchor;
  const Class* awaited = memory.read_value(&record->awaited_class).value_or(nullptr);
  if (awaited == nullptr || thread.mounted_id != 0) return;
  thread.awaited_class = awaited->external_name();
  thread.activity = activity_of(JavaThreadStatus::kWaiting);
}

LockUse use_of(const char* relation, Ref object) {
  const Class& type = class_of(object);
  std::string name = type.external_name();
  if (type.kind == ClassKind::kMirror) name += " for " + class_from_mirror(object).external_name();
  return {relation, object.address(), std::move(name)};
}

LockUse blocker_use(const ThreadView& thread) {
  constexpr const char* kRelations[] = {"", "waiting to lock", "waiting on", "parking to wait for"};
  return use_of(kRelations[raw(thread.awaiting)], thread.blocker);
}

// Null unless the object is a java.util.concurrent lock that one thread holds alone.
Ref synchronizer_owner(HeapReader& heap, Ref object) {
  return extends(class_of(object), "java/util/concurrent/locks/AbstractOwnableSynchronizer")
             ? VmObjectReader{heap}.ref_field(object, "exclusiveOwnerThread")
             : Ref{};
}

DumpedThread dump_thread(Snapshot& snapshot, const ThreadView& view, const DumpOptions& options) {
  DumpedThread thread = heading_of(view);
  if (view.address != 0)
    add_from_record(snapshot.memory, at_address<ThreadRecord>(view.address), thread);
  std::vector<size_t> shown_from;  // For each entry, the first frame that is not newer.
  for (const StackEntry& entry : view.stack) {
    shown_from.push_back(thread.frames.size());
    if (entry.place.method->is_hidden && !options.hidden_frames) continue;
    DumpedFrame& frame = thread.frames.emplace_back(DumpedFrame{
        format_entry(entry.place), entry.place.bci, tier_name(entry.tier), entry.is_inlined()});
    if (options.extend_frame != nullptr) options.extend_frame(snapshot, entry, frame);
  }

  const auto locks_at = [&](size_t depth) -> std::vector<LockUse>& {
    const bool is_shown = depth < shown_from.size() && shown_from[depth] < thread.frames.size();
    return is_shown ? thread.frames[shown_from[depth]].locks : thread.other_locks;
  };
  if (view.awaiting != Awaiting::kNothing) locks_at(0).push_back(blocker_use(view));
  for (const HeldMonitor& held : view.monitors) {
    locks_at(static_cast<size_t>(held.depth)).push_back(use_of("locked", held.object));
  }

  if (view.is_between_safepoints) {
    thread.notes.emplace_back("between safepoints: the lines of its newest frame are approximate");
  }
  if (view.is_stack_cut) thread.notes.emplace_back("the rest of its stack cannot be read");
  if (options.extend_thread) (*options.extend_thread)(view, thread);
  return thread;
}

// Each thread waits for at most one other, so following them ends in a cycle or nowhere.
std::vector<std::vector<DeadlockLink>> find_deadlocks(Snapshot& snapshot) {
  const std::vector<ThreadView>& threads = snapshot.threads;
  const size_t none = threads.size();
  tsl::robin_map<uint32_t, size_t> monitor_owners;
  tsl::robin_map<uint32_t, size_t> indices;
  for (size_t index = 0; index < threads.size(); ++index) {
    if (!threads[index].object.is_null()) indices[threads[index].object.bits()] = index;
    for (const HeldMonitor& held : threads[index].monitors)
      monitor_owners[held.object.bits()] = index;
  }
  const auto look_up = [&](const auto& table, Ref key) {
    const auto found = table.find(key.bits());
    return found == table.end() ? none : found->second;
  };
  // A wait with a time limit ends by itself.
  const auto awaited = [&](const ThreadView& thread) {
    if (thread.awaiting == Awaiting::kEntry) return look_up(monitor_owners, thread.blocker);
    const bool is_parked =
        thread.awaiting == Awaiting::kPermit && thread.status == JavaThreadStatus::kParked;
    return is_parked ? look_up(indices, synchronizer_owner(snapshot.heap, thread.blocker)) : none;
  };

  std::vector<std::vector<DeadlockLink>> deadlocks;
  std::vector<size_t> reached_from(threads.size(), none);
  for (size_t start = 0; start < threads.size(); ++start) {
    size_t end = start;
    for (; end != none && reached_from[end] == none; end = awaited(threads[end])) {
      reached_from[end] = start;
    }
    if (end == none || reached_from[end] != start) continue;
    std::vector<DeadlockLink>& cycle = deadlocks.emplace_back();
    for (size_t member = end; cycle.empty() || member != end; member = awaited(threads[member])) {
      cycle.push_back({threads[member].name, threads[member].id, blocker_use(threads[member])});
    }
  }
  return deadlocks;
}

}  // namespace

const char* tier_name(CodeKind kind) {
  switch (kind) {
    case CodeKind::kInterpreter: return "interpreted";
    case CodeKind::kBaseline: return "baseline";
    case CodeKind::kNativeWrapper: return "native";
    case CodeKind::kOptimized: return "optimized";
    default: return "stub";
  }
}

DumpedThread heading_of(const ThreadView& view) {
  return {view.name,
          view.id,
          view.os_id,
          view.address,
          view.is_daemon,
          view.is_virtual,
          view.priority,
          view.mounted_id,
          describe(view.status),
          activity_of(view.status)};
}

ThreadDump dump_threads(Snapshot& snapshot, const DumpOptions& options) {
  tsl::robin_map<uint32_t, std::vector<LockUse>> synchronizers;  // By owner.
  if (options.live_objects != nullptr) {
    options.live_objects->for_each([&](Ref object) {
      const Ref owner = synchronizer_owner(snapshot.heap, object);
      if (!owner.is_null()) synchronizers[owner.bits()].push_back(use_of("", object));
    });
  }

  ThreadDump dump{.source = kVmName, .deadlocks = find_deadlocks(snapshot)};
  for (const ThreadView& view : snapshot.threads) {
    const bool is_java_thread = !view.object.is_null() && view.status != JavaThreadStatus::kNew;
    // One whose object is missing still shows, if it runs Java code.
    if (!is_java_thread && view.stack.empty() && !options.vm_threads) continue;
    dump.threads.push_back(dump_thread(snapshot, view, options));
    dump.threads.back().synchronizers = std::move(synchronizers[view.object.bits()]);
  }
  return dump;
}

}  // namespace bromo::heapwalk
