// New samples and those that have survived a collection are kept apart, so that garbage cannot push
// a suspect out. Each group stays spread evenly over all that has been allocated.
#include "api/jfr/events/old_objects.h"

#include <algorithm>

#include "api/diagnostics/inspection.h"
#include "api/jfr/events/collections.h"
#include "api/jfr/events/root_paths.h"
#include "api/jfr/store/event.h"
#include "heap/barriers.h"
#include "heap/heap.h"
#include "heap/roots/root_table.h"
#include "linker/loaders/member_ids.h"
#include "runtime/threads/java_threads.h"

namespace bromo::jfr {
namespace {

struct OldObject {
  Ref* slot;  // Weak.
  size_t bytes;
  int64_t ticks;
  uint64_t position;  // How much had been allocated before it.
  size_t heap_used;
  std::shared_ptr<const ThreadIdentity> thread;
  std::vector<sampler::StackFrame> frames;
  std::vector<linker::MemberId> methods;  // Of the frames, whose classes may be unloaded.
  bool is_truncated;
};
using Group = std::vector<OldObject>;  // Oldest first.

constinit Mutex mutex;
[[clang::no_destroy]] constinit Group fresh;
[[clang::no_destroy]] constinit Group survivors;

// The first burst can fill a group.
Throttle& throttle() {
  static Throttle instance{10 * os::kNanosPerMilli, settings.old_object_count};
  return instance;
}

void remove_if(Group& group, FunctionRef<bool(const OldObject&)> goes) {
  std::erase_if(group, [&](const OldObject& each) {
    if (!goes(each)) return false;
    heap::vm_weak_roots.remove(each.slot);
    return true;
  });
}

// Removes those whose neighbours are nearest to each other.
void thin_out(Group& group) {
  while (group.size() > std::max(load_relaxed(settings.old_object_count), 2U)) {
    const auto gap = [&](size_t i) { return group[i + 1].position - group[i - 1].position; };
    size_t densest = 1;
    for (size_t i = 2; i + 1 < group.size(); ++i) densest = gap(i) < gap(densest) ? i : densest;
    heap::vm_weak_roots.remove(group[densest].slot);
    group.erase(group.begin() + static_cast<ptrdiff_t>(densest));
  }
}

void sort_out(int64_t collected_before) {
  const auto is_dead = [](const OldObject& each) { return load_relaxed(*each.slot).is_null(); };
  remove_if(fresh, is_dead);
  remove_if(survivors, is_dead);
  const auto unseen = std::ranges::find_if(
      fresh, [&](const OldObject& each) { return each.ticks >= collected_before; });
  std::move(fresh.begin(), unseen, std::back_inserter(survivors));
  fresh.erase(fresh.begin(), unseen);
  thin_out(survivors);
}

// It holds the object, and the classes of the frames that are left.
struct Suspect {
  Handle object;
  OldObject sample;
};

std::vector<Suspect> hold_suspects(Thread& thread, bool includes_new) {
  const int64_t collected_before = last_collection().start_ticks;
  const MutexLock lock{mutex};
  sort_out(collected_before);
  std::vector<Suspect> suspects;
  for (const Group* group : {&survivors, &fresh}) {
    for (const OldObject& each : *group) {
      const Handle object = thread.handle(heap::RootTable::load_weak(each.slot));
      if (object.is_null()) continue;
      OldObject& copy = suspects.emplace_back(Suspect{object, each}).sample;
      copy.frames.clear();
      for (size_t i = 0; i < each.frames.size(); ++i) {
        if (!linker::hold_member(thread, each.methods[i])) continue;
        copy.frames.push_back(each.frames[i]);
        copy.frames.back().method = &linker::method_of(each.methods[i]);
      }
    }
    if (!includes_new) break;
  }
  return suspects;
}

void emit_suspects(std::span<const Suspect> suspects, const RootPaths& paths, Interval interval) {
  const StoreLock lock;
  PathWriter writer{lock, paths};
  for (const auto& [handle, sample] : suspects) {
    const Ref object = handle.peek();
    emit(lock, Type::kOldObjectSample, interval,
         {{"eventThread", sample.thread.get()},
          {"stackTrace", StackTrace{sample.frames, sample.is_truncated}},
          {"allocationTime", sample.ticks},
          {"objectSize", sample.bytes},
          {"objectAge", interval.start - sample.ticks},
          {"lastKnownHeapUsage", sample.heap_used},
          {"object", writer.key_of_object(object)},
          {"arrayElements", class_of(object).is_array() ? object.array_length() : INT32_MIN},
          {"root", writer.key_of_root(object)}});
  }
}

}  // namespace

bool consider_old_object(const NoSafepoint& scope, Ref object, size_t bytes, int64_t ticks) {
  Thread& thread = scope.thread();
  if (thread.current_thread.is_null() || settings.old_object_count == 0 ||
      !throttle().admits(ticks) || is_excluded(runtime::thread_id_of(thread.current_thread)))
    return false;
  const LastCollection collection = last_collection();
  OldObject sample{heap::vm_weak_roots.add(object),
                   bytes,
                   ticks,
                   heap::total_allocated_bytes(),
                   collection.heap_used,
                   current_identity(thread)};
  if (load_relaxed(settings_of(Type::kOldObjectSample).has_stack_trace)) {
    sampler::Stack stack;
    stack.take(thread, nullptr, stack_style());
    sample.frames.assign(stack.frames().begin(), stack.frames().end());
    for (const sampler::StackFrame& frame : sample.frames)
      sample.methods.push_back(linker::id_of(*frame.method));
    sample.is_truncated = stack.is_cut;
  }
  const MutexLock lock{mutex};
  if (!fresh.empty() && fresh.front().ticks < collection.start_ticks)
    sort_out(collection.start_ticks);
  fresh.push_back(std::move(sample));
  thin_out(fresh);
  return true;
}

void emit_old_objects(Thread& thread, int64_t search_ticks, bool includes_new) {
  const HandleScope scope{thread};
  const int64_t start = ticks_now();
  const std::vector<Suspect> suspects = hold_suspects(thread, includes_new);
  if (suspects.empty()) return;
  if (search_ticks == 0) return emit_suspects(suspects, {}, Interval::at(start));
  diagnostics::with_stopped_vm(thread, "paths to old objects", [&](heapwalk::Snapshot& snapshot) {
    std::vector<Ref> targets;
    for (const Suspect& each : suspects) targets.push_back(each.object.peek());
    const RootPaths paths = find_root_paths(snapshot, targets, os::deadline_after(search_ticks));
    emit_suspects(suspects, paths, {start, ticks_now()});
  });
}

void forget_old_objects() {
  const MutexLock lock{mutex};
  for (Group* group : {&survivors, &fresh})
    remove_if(*group, [](const OldObject&) { return true; });
}

}  // namespace bromo::jfr
