// Tells listeners about collections and memory thresholds, from a thread that starts with the
// first of them. Thresholds are examined when they are set and after each collection.
#include <vector>

#include "api/management/functions.h"
#include "api/management/memory.h"
#include "api/metrics/collections.h"
#include "api/metrics/g1_names.h"
#include "base/os/os.h"
#include "heap/roots/root_table.h"
#include "linker/tables/boxing.h"
#include "linker/tables/strings.h"
#include "runtime/entries/thread_lifecycle.h"
#include "runtime/objects/object_builder.h"
#include "runtime/threads/java_threads.h"

namespace bromo::management {
namespace {

using linker::BootClass;
using linker::BootMethod;

constinit BootClass sensor_class{"sun/management/Sensor"};
BootMethod trigger_sensor{sensor_class, "trigger", "(ILjava/lang/management/MemoryUsage;)V"};
BootMethod clear_sensor{sensor_class, "clear", "()V"};
constinit BootClass collector_class{"com/sun/management/internal/GarbageCollectorExtImpl"};
BootMethod get_info_builder{collector_class, "getGcInfoBuilder",
                            "()Lcom/sun/management/internal/GcInfoBuilder;"};
BootMethod send_gc_notification{
    collector_class, "createGCNotification",
    "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V"};
constinit BootClass gc_info_class{"com/sun/management/GcInfo"};
BootMethod gc_info_constructor{
    gc_info_class, "<init>",
    "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;"
    "[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V"};
constinit BootClass object_class{"java/lang/Object"};

enum class ThresholdKind : jint { kUsageHigh = 901, kUsageLow, kCollectionHigh, kCollectionLow };

struct Threshold {
  heap::GlobalRoot sensor;
  int64_t high = 0;  // 0 turns it off.
  int64_t low = 0;
  bool is_triggered = false;  // Only the notification thread uses this.
};

using heap::Collection;

// A listener that never returns must not make the queue grow for ever.
constexpr size_t kMaxQueuedCollections = 4096;

constinit Threshold usage_thresholds[heap::kPoolCount];
constinit Threshold collection_thresholds[heap::kPoolCount];
bool has_listeners[heap::kCollectorCount];  // By `Collector`.
bool is_started = false;
uint32_t wakeups = 0;
constinit Mutex queue_mutex;
[[clang::no_destroy]] constinit std::vector<Collection> queue;

void wake_notifier() {
  fetch_add(wakeups, 1);
  os::futex_wake_all(wakeups);
}

void record_collection(const Collection& collection) {
  const MutexLock lock{queue_mutex};
  if (queue.size() < kMaxQueuedCollections) queue.push_back(collection);
  wake_notifier();
}

Throws<Handle> new_gc_info(Thread& thread, Handle bean, const Collection& last) {
  const auto builder = get_info_builder.call(thread, {bean});
  if (!builder) return builder.thrown();
  const auto before = describe_pools(thread, last.before, {});
  if (!before) return before;
  const auto after = describe_pools(thread, last.after, {});
  if (!after) return after;
  const auto attributes =
      runtime::build_array(thread, object_class.allocate_array(thread, 1), [&](uint32_t) {
        return linker::box(thread, ValueKind::kInt, static_cast<int32_t>(last.thread_count));
      });
  if (!attributes) return attributes;
  const auto [start, end] = reported_millis(last);
  return gc_info_constructor.construct(thread, {*builder, static_cast<int64_t>(last.count), start,
                                                end, *before, *after, *attributes});
}

Throws<JavaValue> announce(Thread& thread, const Collection& collection) {
  const heap::Collector collector = collection.collector();
  const auto bean = collector_bean(thread, collector);
  if (!bean) return bean.thrown();
  const auto info = new_gc_info(thread, *bean, collection);
  if (!info) return info.thrown();
  const auto name = linker::new_string(thread, metrics::name_of(collector));
  if (!name) return name.thrown();
  const auto action = linker::new_string(thread, metrics::action_of(collector));
  if (!action) return action.thrown();
  const auto cause = linker::new_string(thread, metrics::cause_of(collection));
  if (!cause) return cause.thrown();
  const int64_t now = os::wall_clock_nanos() / os::kNanosPerMilli;
  return send_gc_notification.call(thread, {*bean, now, *name, *action, *cause, *info});
}

// A usage threshold triggers once per crossing, a collection threshold each time it is exceeded.
Throws<JavaValue> examine(Thread& thread, Threshold& threshold, heap::Usage usage, bool each_time) {
  const auto used = static_cast<int64_t>(usage.used);
  const int64_t high = load_acquire(threshold.high);
  if (high > 0 && used >= high) {
    if (std::exchange(threshold.is_triggered, true) && !each_time) return JavaValue{};
    const auto described = new_usage(thread, usage);
    if (!described) return described.thrown();
    return trigger_sensor.call(thread, {threshold.sensor.get(), 1, *described});
  }
  if (!threshold.is_triggered || (high > 0 && used >= load_relaxed(threshold.low))) {
    return JavaValue{};
  }
  threshold.is_triggered = false;
  return clear_sensor.call(thread, {threshold.sensor.get()});
}

// One listener's exception, or a full heap, must not stop later notifications.
void deliver(Thread& thread, FunctionRef<Throws<JavaValue>()> notify) {
  const HandleScope scope{thread};
  if (!notify()) thread.pending_exception = Ref{};
}

void report_collection(Thread& thread, const Collection& collection) {
  for (size_t pool = 0; pool < heap::kPoolCount; ++pool) {
    for (const heap::Usage usage : {collection.before[pool], collection.after[pool]}) {
      deliver(thread, [&] { return examine(thread, usage_thresholds[pool], usage, false); });
    }
    if (!collection.has_collected(static_cast<heap::Pool>(pool))) continue;
    deliver(thread, [&] {
      return examine(thread, collection_thresholds[pool], collection.after[pool], true);
    });
  }
  if (load_relaxed(has_listeners[raw(collection.collector())])) {
    deliver(thread, [&] { return announce(thread, collection); });
  }
}

std::vector<Collection> take_collections() {
  const MutexLock lock{queue_mutex};
  return std::exchange(queue, {});
}

void notify_for_ever(Thread& thread) {
  for (;;) {
    const uint32_t seen = load_acquire(wakeups);
    for (const Collection& collection : take_collections()) report_collection(thread, collection);
    for (size_t pool = 0; pool < heap::kPoolCount; ++pool) {
      const heap::Usage usage = heap::pool_statistics(static_cast<heap::Pool>(pool)).current;
      deliver(thread, [&] { return examine(thread, usage_thresholds[pool], usage, false); });
    }
    const BlockedScope blocked{thread};
    os::futex_wait(wakeups, seen);
  }
}

void start_notifying(Thread& thread) {
  wake_notifier();
  if (atomic_exchange(is_started, true)) return;
  metrics::add_collection_listener(record_collection);
  if (!runtime::start_service_thread(thread, "Notification Thread", notify_for_ever)) {
    store_release(is_started, false);
  }
}

Threshold& threshold_of(jobject bean, ThresholdKind kind) {
  const auto pool = raw(pool_of(api::ref_of(bean)));
  return kind <= ThresholdKind::kUsageLow ? usage_thresholds[pool] : collection_thresholds[pool];
}

void set_pool_sensor(JNIEnv* env, jobject pool, ThresholdKind kind, jobject sensor) {
  enter(env, [&](Thread&) { threshold_of(pool, kind).sensor.set(handle_of(sensor)); });
}

jlong set_pool_threshold(JNIEnv* env, jobject pool, ThresholdKind kind, jlong bytes) {
  return enter(env, [&](Thread& thread) {
    Threshold& threshold = threshold_of(pool, kind);
    const bool is_high =
        kind == ThresholdKind::kUsageHigh || kind == ThresholdKind::kCollectionHigh;
    const jlong old = atomic_exchange(is_high ? threshold.high : threshold.low, bytes);
    start_notifying(thread);
    return old;
  });
}

void set_gc_notification_enabled(JNIEnv* env, jobject manager, jboolean enabled) {
  enter(env, [&](Thread& thread) {
    store_relaxed(has_listeners[raw(*collector_of(api::ref_of(manager)))], enabled != 0);
    start_notifying(thread);
  });
}

}  // namespace

void add_notification_functions(FunctionTable& table) {
  table.set(Slot::kSetPoolSensor, set_pool_sensor);
  table.set(Slot::kSetPoolThreshold, set_pool_threshold);
  table.set(Slot::kSetGcNotificationEnabled, set_gc_notification_enabled);
}

}  // namespace bromo::management
