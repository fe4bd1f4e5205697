// Finds the threads that wait for each other in a cycle. Each waits for at most one other, so the
// graph is a set of chains, some of which end in a cycle.
#include <tsl/robin_map.h>

#include <vector>

#include "api/management/functions.h"
#include "api/management/threads.h"
#include "linker/tables/library_members.h"
#include "runtime/objects/object_builder.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"

namespace bromo::management {
namespace {

const Thread* awaited_thread(const Obstacles& obstacles, const Thread& thread, bool monitors_only) {
  using enum runtime::JavaThreadStatus;
  const auto status = runtime::status_of(thread.carrier_thread);
  const bool is_parked = status == kParked || status == kTimedParked;
  if (status != kBlocked && (monitors_only || !is_parked)) return nullptr;
  const Ref owner = obstacles.of(thread).owner;
  return owner.is_null() ? nullptr : runtime::thread_behind(owner);
}

std::vector<Handle> find_deadlocked(Thread& self, bool monitors_only) {
  std::vector<Handle> deadlocked;
  tsl::robin_map<const Thread*, const Thread*> first_reached_from;
  const WorldStop stop{self, "deadlock search"};
  const Obstacles obstacles;
  for_each_java_thread([&](const Thread& start) {
    if (first_reached_from.contains(&start)) return;
    const Thread* end = &start;
    while (end != nullptr && first_reached_from.emplace(end, &start).second) {
      end = awaited_thread(obstacles, *end, monitors_only);
    }
    // A chain that runs into an earlier one adds no cycle.
    if (end == nullptr || first_reached_from[end] != &start) return;
    const Thread* member = end;
    do {
      deadlocked.push_back(self.handle(member->carrier_thread));
      member = awaited_thread(obstacles, *member, monitors_only);
    } while (member != end);
  });
  return deadlocked;
}

jobjectArray find_deadlocked_threads(JNIEnv* env, jboolean monitors_only) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const std::vector<Handle> found = find_deadlocked(thread, monitors_only != 0);
    if (found.empty()) return Handle{};
    return runtime::build_array(
        thread, library::thread_class.allocate_array(thread, static_cast<int32_t>(found.size())),
        [&](uint32_t i) -> Throws<Handle> { return found[i]; });
  });
}

}  // namespace

void add_deadlock_functions(FunctionTable& table) {
  table.set(Slot::kFindDeadlockedThreads, find_deadlocked_threads);
  table.set(
      Slot::kFindMonitorDeadlockedThreads,
      +[](JNIEnv* env) { return find_deadlocked_threads(env, JNI_TRUE); });
}

}  // namespace bromo::management
