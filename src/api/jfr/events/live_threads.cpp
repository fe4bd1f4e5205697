#include "api/jfr/events/live_threads.h"

#include <map>
#include <optional>

#include "api/jfr/store/event.h"
#include "api/sampler/signals.h"
#include "heap/roots/root_table.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"

namespace bromo::jfr {
namespace {

struct LiveThreads {
  std::map<int64_t, LiveThread> by_id;
  std::optional<sampler::CpuTimers> timers[sampler::kClientCount];
};

constinit Mutex mutex;  // It comes before the store's lock.
constinit LiveThreads* live = nullptr;

void add(const Thread& thread) {
  const int64_t id = runtime::thread_id_of(thread.carrier_thread);
  if (live == nullptr || live->by_id.contains(id)) return;
  live->by_id[id] = {heap::vm_roots.add(thread.carrier_thread), thread.os_id, {}};
  for (auto& timers : live->timers) {
    if (!timers) continue;
    timers->remove(thread.os_id);  // Of a thread that was ending when it was found.
    timers->add(thread.os_id, id);
  }
}

}  // namespace

void follow_live_threads(Thread& thread) {
  const WorldStop stop{thread, "start of Flight Recorder"};
  const MutexLock lock{mutex};
  if (live == nullptr) live = new LiveThreads;
  for (const Thread* each = first_thread(); each != nullptr; each = each->next) {
    if (runtime::is_platform_thread(*each)) add(*each);
  }
}

void add_live_thread(Thread& thread) {
  const MutexLock lock{mutex};
  add(thread);
}

void remove_live_thread(Thread& thread) {
  const MutexLock lock{mutex};
  if (live == nullptr) return;
  if (const auto entry = live->by_id.extract(runtime::thread_id_of(thread.carrier_thread)))
    heap::vm_roots.remove(entry.mapped().object);
  for (auto& timers : live->timers) {
    if (timers) timers->remove(thread.os_id);
  }
}

Value thread_with_id(int64_t java_id) {
  const MutexLock lock{mutex};
  const auto found = live->by_id.find(java_id);
  if (found == live->by_id.end()) return KnownThread{java_id};
  return JavaThread{Handle{found->second.object}.peek()};
}

Ref next_live_thread(int64_t& java_id, size_t most, FunctionRef<bool(const Thread&)> is_wanted) {
  const MutexLock lock{mutex};
  auto entry = live->by_id.upper_bound(java_id);
  for (size_t left = std::min(most, live->by_id.size()); left > 0; --left, ++entry) {
    if (entry == live->by_id.end()) entry = live->by_id.begin();
    java_id = entry->first;
    const Ref object = Handle{entry->second.object}.peek();
    const Thread* thread = runtime::thread_behind(object);
    if (thread != nullptr && is_wanted(*thread)) return object;
  }
  return {};
}

bool visit_next_live_thread(int64_t& java_id, FunctionRef<void(LiveThread&)> visit) {
  const MutexLock lock{mutex};
  const auto entry = live->by_id.upper_bound(java_id);
  if (entry == live->by_id.end()) return false;
  java_id = entry->first;
  visit(entry->second);
  return true;
}

bool set_sampling_interval(sampler::Client client, int64_t nanos) {
  const MutexLock lock{mutex};
  if (live == nullptr) return true;
  std::optional<sampler::CpuTimers>& timers = live->timers[raw(client)];
  if (nanos == (timers ? timers->interval_nanos() : 0)) return true;
  timers.reset();
  sampler::queue_of(client).close();
  if (nanos == 0) return true;
  if (!sampler::install_handler(client)) return false;
  sampler::queue_of(client).open(stack_style());
  timers.emplace(client, nanos);
  for (const auto& [id, thread] : live->by_id) timers->add(thread.os_id, id);
  return true;
}

int64_t sampling_interval(sampler::Client client) {
  const MutexLock lock{mutex};
  return live != nullptr && live->timers[raw(client)] ? live->timers[raw(client)]->interval_nanos()
                                                      : 0;
}

}  // namespace bromo::jfr
