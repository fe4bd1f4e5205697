// Waiting for a monitor or on one, parking, and any of those while pinned.
#include <unordered_map>

#include "api/jfr/events/hook_events.h"
#include "api/jfr/events/live_threads.h"
#include "api/jfr/store/event.h"
#include "api/jfr/store/library.h"
#include "heap/identity_hash.h"
#include "runtime/continuations/continuations.h"
#include "runtime/monitors/monitors.h"
#include "runtime/threads/java_threads.h"
#include "runtime/threads/virtual_threads.h"

namespace bromo::jfr {
namespace {

// Which thread last did something to a monitor. Another monitor may push the entry out.
class LastThreads {
 public:
  void note(Ref monitor, int64_t java_id) {
    const uint64_t hash = heap::identity_hash(monitor);
    store_relaxed(entries_[hash % kCount], static_cast<uint64_t>(java_id) << kTagBits | tag(hash));
  }

  Value find(Ref monitor) const {
    const uint64_t hash = heap::identity_hash(monitor);
    const uint64_t entry = load_relaxed(entries_[hash % kCount]);
    if (entry % (1 << kTagBits) != tag(hash)) return {};
    return thread_with_id(static_cast<int64_t>(entry >> kTagBits));
  }

 private:
  static constexpr size_t kCount = 1024;
  static constexpr int kTagBits = 21;  // The rest of the hash.
  static uint64_t tag(uint64_t hash) { return hash / kCount; }

  uint64_t entries_[kCount] = {};
};

constinit LastThreads releasers;
constinit LastThreads notifiers;

// Nothing finds a virtual thread by its id later.
int64_t make_known(const Thread& thread) {
  static constinit thread_local std::pair<int64_t, uint64_t> known_id_and_epoch{};
  if (thread.current_thread.is_null()) return 0;
  const int64_t id = runtime::thread_id_of(thread.current_thread);
  const std::pair wanted{id, current_epoch()};
  if (thread.current_thread != thread.carrier_thread &&
      std::exchange(known_id_and_epoch, wanted) != wanted)
    key_of(StoreLock{}, JavaThread{thread.current_thread});
  return id;
}

struct Wait {
  int64_t start = 0;
  int64_t timeout_millis = 0;
};

// A virtual thread may end its wait on another carrier.
class VirtualWaits {
 public:
  Wait exchange(int64_t java_id, Wait wait) {
    Shard& shard = shards_[java_id % std::size(shards_)];
    if (wait.start == 0 && load_relaxed(shard.waits) == nullptr) return {};
    const MutexLock lock{shard.mutex};
    if (shard.waits == nullptr) store_relaxed(shard.waits, new std::unordered_map<int64_t, Wait>);
    if (wait.start != 0) return std::exchange((*shard.waits)[java_id], wait);
    const auto entry = shard.waits->extract(java_id);
    return entry ? entry.mapped() : Wait{};
  }

 private:
  struct alignas(64) Shard {
    Mutex mutex;
    std::unordered_map<int64_t, Wait>* waits = nullptr;
  };
  Shard shards_[64];
};

constinit VirtualWaits virtual_waits;
constinit thread_local Wait own_wait;
constinit thread_local int64_t last_park_start = 0;

Wait exchange_wait(const Thread& thread, Wait wait) {
  if (thread.current_thread == thread.carrier_thread) return std::exchange(own_wait, wait);
  return virtual_waits.exchange(runtime::thread_id_of(thread.current_thread), wait);
}

const char* describe(runtime::Pinning pinning) {
  switch (pinning) {
    case runtime::Pinning::kNone: return nullptr;
    case runtime::Pinning::kCriticalSection: return "In critical section";
    case runtime::Pinning::kNativeFrame: return "Native or VM frame on stack";
    case runtime::Pinning::kMonitor: return "Monitor held by native code";
  }
  BROMO_UNREACHABLE();
}

void report_pinning(Thread& thread, std::string_view operation, const char* reason,
                    Interval interval) {
  emit(thread, Type::kVirtualThreadPinned, interval,
       {{"blockingOperation", operation},
        {"pinnedReason", reason},
        {"carrierThread", JavaThread{thread.carrier_thread}}});
}

// The library's own waits for the recorder are of this class.
bool is_hidden_wait(const Class& type) {
  return type.name->text() == "jdk/jfr/internal/management/HiddenWait";
}

void end_wait(Thread& thread, Handle object, bool is_entry, bool has_timed_out) {
  const Wait wait = exchange_wait(thread, {});
  if (wait.start == 0) return;
  const Interval interval = Interval::since(wait.start);
  if (is_wanted(Type::kVirtualThreadPinned, interval.duration()) &&
      runtime::runs_virtual_thread(thread)) {
    if (const char* reason = describe(runtime::pinning_in_scope(thread, {})))
      report_pinning(thread, is_entry ? "Contended monitor enter" : "Object.wait", reason,
                     interval);
  }
  const Type type = is_entry ? Type::kJavaMonitorEnter : Type::kJavaMonitorWait;
  if (!is_wanted(type, interval.duration()) || is_hidden_wait(class_of(object.peek()))) return;
  // Unlike its address, the hash stays the same when the object moves.
  const NamedValue address{"address", heap::identity_hash(object.peek())};
  const NamedValue monitor_class{"monitorClass", &class_of(object.peek())};
  if (is_entry)
    return emit(thread, type, interval,
                {monitor_class, address, {"previousOwner", releasers.find(object.peek())}});
  const bool was_notified = !has_timed_out && !runtime::is_interrupted(thread);
  emit(thread, type, interval,
       {monitor_class,
        address,
        {"notifier", was_notified ? notifiers.find(object.peek()) : Value{}},
        {"timeout", wait.timeout_millis},
        {"timedOut", has_timed_out}});
}

void on_monitor(Thread& thread, MonitorEvent event, Handle object, int64_t detail) {
  if (event == MonitorEvent::kEntered || event == MonitorEvent::kWaited)
    return end_wait(thread, object, event == MonitorEvent::kEntered, detail != 0);
  const bool is_entry = event == MonitorEvent::kContended;
  // Otherwise the wait is refused, and never ends.
  if (!is_entry && (detail < 0 || !runtime::holds_monitor(thread, object.peek()))) return;
  if (is_enabled(is_entry ? Type::kJavaMonitorEnter : Type::kJavaMonitorWait) ||
      is_enabled(Type::kVirtualThreadPinned))
    exchange_wait(thread, {os::monotonic_nanos(), detail});
}

void on_release(Ref object) {
  if (is_enabled(Type::kJavaMonitorEnter)) releasers.note(object, make_known(*Thread::current()));
}

void on_notification(Thread& thread, Handle object, uint32_t count) {
  if (count == 0 || is_hidden_wait(class_of(object.peek()))) return;
  if (is_enabled(Type::kJavaMonitorWait)) notifiers.note(object.peek(), make_known(thread));
  if (is_enabled(Type::kJavaMonitorNotify)) {
    emit(thread, Type::kJavaMonitorNotify, Interval::now(),
         {{"monitorClass", &class_of(object.peek())},
          {"notifiedCount", count},
          {"address", heap::identity_hash(object.peek())}});
  }
}

void on_park(Thread& thread, bool is_absolute, int64_t time, int64_t start) {
  constexpr int64_t kNotGiven = INT64_MIN;
  last_park_start = start;
  if (!is_enabled(Type::kThreadPark)) return;
  const Interval interval = Interval::since(start);
  if (!is_wanted(Type::kThreadPark, interval.duration())) return;
  const Ref blocker = runtime::park_blocker_of(thread.current_thread);
  emit(thread, Type::kThreadPark, interval,
       {{"parkedClass", blocker.is_null() ? nullptr : &class_of(blocker)},
        {"timeout", is_absolute || time == 0 ? kNotGiven : time},
        {"until", is_absolute ? time : kNotGiven},
        {"address", blocker.is_null() ? 0 : blocker.address()}});
}

void on_pinned_park(Thread& thread, Handle operation) {
  const Interval interval = Interval::since(std::exchange(last_park_start, 0));
  if (!is_wanted(Type::kVirtualThreadPinned, interval.duration())) return;
  const char* reason = describe(runtime::pinning_in_scope(thread, {}));
  report_pinning(thread, text_of(operation.peek()),
                 reason != nullptr ? reason : "No memory for its frames", interval);
}

void on_initializer_wait(Thread& thread, const Class& type, int64_t start) {
  if (!runtime::runs_virtual_thread(thread)) return;
  const std::string reason =
      format("Waited for initialization of {} by another thread", type.external_name());
  report_pinning(thread, "Object.wait", reason.c_str(), Interval::since(start));
}

}  // namespace

void connect_waiting_events(RecorderHooks& hooks) {
  hooks.monitor = on_monitor;
  hooks.monitor_releasing = on_release;
  hooks.monitor_notified = on_notification;
  hooks.parked = on_park;
  hooks.waited_for_initializer = on_initializer_wait;
  hooks.parked_while_pinned = on_pinned_park;
}

}  // namespace bromo::jfr
