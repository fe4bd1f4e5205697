#include "api/management/memory.h"

#include <algorithm>
#include <vector>

#include "api/management/functions.h"
#include "api/metrics/g1_names.h"
#include "base/options/options.h"
#include "base/os/os.h"
#include "heap/roots/root_table.h"
#include "linker/loading/loading.h"
#include "linker/tables/strings.h"
#include "runtime/objects/object_builder.h"

namespace bromo::management {
namespace {

using heap::Pool;
using linker::BootClass;
using linker::BootMethod;

constinit BootClass helper_class{"sun/management/ManagementFactoryHelper"};
BootMethod create_pool{helper_class, "createMemoryPool",
                       "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;"};
BootMethod create_manager{helper_class, "createMemoryManager",
                          "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;"};
constinit BootClass basic_collector_class{"sun/management/GarbageCollectorImpl"};
BootMethod basic_collector_constructor{basic_collector_class, "<init>", "(Ljava/lang/String;)V"};
constinit BootClass collector_class{"com/sun/management/internal/GarbageCollectorExtImpl"};
BootMethod collector_constructor{collector_class, "<init>", "(Ljava/lang/String;)V"};
constinit BootClass pool_interface{"java/lang/management/MemoryPoolMXBean"};
constinit BootClass manager_interface{"java/lang/management/MemoryManagerMXBean"};
constinit BootClass usage_class{"java/lang/management/MemoryUsage"};
BootMethod usage_constructor{usage_class, "<init>", "(JJJJ)V"};

constexpr int64_t kUndefined = -1;

constexpr unsigned bit_of(Pool pool) { return 1U << raw(pool); }

struct Manager {
  unsigned pools;
  const char* name = nullptr;  // Of one that is no collector.
};

// The collectors come first, by `Collector`.
using heap::is_in_heap;
using heap::kCollectorCount;
constexpr unsigned kHeapPools = bit_of(Pool::kEden) | bit_of(Pool::kSurvivor) | bit_of(Pool::kOld);
constexpr Manager kManagers[] = {
    {kHeapPools},
    {kHeapPools},
    {bit_of(Pool::kOld)},
    {bit_of(Pool::kMetadata) | bit_of(Pool::kClasses), "Metaspace Manager"},
    {bit_of(Pool::kCode), "CodeCacheManager"},
};

// Programs take the first collector for the young one, and the last for the full one.
constexpr size_t kManagerOrder[] = {raw(heap::Collector::kYoung), raw(heap::Collector::kOld),
                                    raw(heap::Collector::kFull), 3, 4};
static_assert(std::size(kManagerOrder) == std::size(kManagers));

constinit heap::GlobalRoot pool_beans[heap::kPoolCount];
constinit heap::GlobalRoot manager_beans[std::size(kManagers)];
constinit Mutex publishing_mutex;

// Threads may race to make a bean; all of them get the first that was finished.
Throws<Handle> bean_in(Thread& thread, heap::GlobalRoot& root, const char* name,
                       FunctionRef<Throws<JavaValue>(Handle name)> make) {
  if (!root.get().is_null()) return root.get();
  const auto text = linker::new_string(thread, name);
  if (!text) return text;
  const auto bean = make(*text);
  if (!bean) return bean.thrown();
  const MutexLock lock{publishing_mutex};
  if (root.get().is_null()) root.set(bean->as_handle());
  return root.get();
}

Throws<Handle> pool_bean(Thread& thread, size_t index) {
  const auto pool = static_cast<Pool>(index);
  // 0 is a threshold that is off. The young pools are meant to fill up, so they have none for
  // usage.
  const int64_t usage_threshold = pool == Pool::kEden || pool == Pool::kSurvivor ? kUndefined : 0;
  const int64_t collection_threshold = is_in_heap(pool) ? 0 : kUndefined;
  return bean_in(thread, pool_beans[index], metrics::name_of(pool), [&](Handle name) {
    return create_pool.call(thread,
                            {name, is_in_heap(pool), usage_threshold, collection_threshold});
  });
}

Throws<JavaValue> new_collector_bean(Thread& thread, Handle name) {
  // The richer class is in jdk.management, which a program can leave out.
  const auto extended =
      linker::load_class_or_null(thread, linker::boot_loader(), collector_class.name());
  if (!extended) return extended.thrown();
  const auto bean = (*extended != nullptr ? collector_constructor : basic_collector_constructor)
                        .construct(thread, {name});
  if (!bean) return bean.thrown();
  return JavaValue{*bean};
}

Throws<Handle> manager_bean(Thread& thread, size_t index) {
  const bool is_collector = index < kCollectorCount;
  const char* text =
      is_collector ? metrics::name_of(static_cast<heap::Collector>(index)) : kManagers[index].name;
  return bean_in(thread, manager_beans[index], text, [&](Handle name) {
    return is_collector ? new_collector_bean(thread, name) : create_manager.call(thread, {name});
  });
}

size_t index_of(Ref bean, std::span<heap::GlobalRoot> beans) {
  const auto found = std::find_if(beans.begin(), beans.end(), [&](const heap::GlobalRoot& root) {
    return root.get().peek() == bean;
  });
  BROMO_CHECK(found != beans.end());
  return found - beans.begin();
}

Throws<Handle> select_beans(Thread& thread, BootClass& type, size_t count,
                            FunctionRef<bool(size_t)> is_wanted,
                            Throws<Handle> (*bean)(Thread&, size_t)) {
  std::vector<size_t> wanted;
  for (size_t i = 0; i < count; ++i) {
    if (is_wanted(i)) wanted.push_back(i);
  }
  return runtime::build_array(thread,
                              type.allocate_array(thread, static_cast<int32_t>(wanted.size())),
                              [&](uint32_t i) { return bean(thread, wanted[i]); });
}

jobjectArray get_pools(JNIEnv* env, jobject manager) {
  return enter(env, [&](Thread& thread) {
    const auto is_wanted = [&](size_t pool) {
      if (manager == nullptr) return true;
      return (kManagers[index_of(api::ref_of(manager), manager_beans)].pools >> pool & 1) != 0;
    };
    return select_beans(thread, pool_interface, heap::kPoolCount, is_wanted, pool_bean);
  });
}

jobjectArray get_managers(JNIEnv* env, jobject pool) {
  return enter(env, [&](Thread& thread) {
    const auto is_wanted = [&](size_t place) {
      return pool == nullptr ||
             (kManagers[kManagerOrder[place]].pools & bit_of(pool_of(api::ref_of(pool)))) != 0;
    };
    return select_beans(
        thread, manager_interface, std::size(kManagers), is_wanted,
        [](Thread& self, size_t place) { return manager_bean(self, kManagerOrder[place]); });
  });
}

// MemoryUsage insists on used <= committed <= max, which figures read at different moments need not
// satisfy.
Throws<Handle> construct_usage(Thread& thread, int64_t initial, heap::Usage usage) {
  const auto used = static_cast<int64_t>(usage.used);
  const int64_t committed = std::max(used, static_cast<int64_t>(usage.committed));
  const int64_t max = usage.max == heap::Usage::kUnlimited
                          ? kUndefined
                          : std::max(committed, static_cast<int64_t>(usage.max));
  return usage_constructor.construct(thread, {initial, used, committed, max});
}

template <heap::Usage heap::PoolStatistics::* kFigure>
jobject get_pool_usage(JNIEnv* env, jobject bean) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const Pool pool = pool_of(api::ref_of(bean));
    if (kFigure == &heap::PoolStatistics::after_collection && !is_in_heap(pool)) return Handle{};
    return new_usage(thread, heap::pool_statistics(pool).*kFigure);
  });
}

jobject get_memory_usage(JNIEnv* env, jboolean of_heap) {
  return enter(env, [&](Thread& thread) {
    if (of_heap != 0) {
      return construct_usage(thread, static_cast<int64_t>(options().initial_heap_bytes),
                             heap::usage());
    }
    heap::Usage sum{};
    for (const Pool pool : {Pool::kMetadata, Pool::kClasses, Pool::kCode}) {
      const heap::Usage part = heap::pool_statistics(pool).current;
      sum = {sum.used + part.used, sum.committed + part.committed,
             sum.max + std::min(part.max, heap::Usage::kUnlimited - sum.max)};
    }
    return new_usage(thread, sum);
  });
}

struct GcAttribute {
  const char* name;
  char type;
  const char* description;
};

// GcInfoBuilder refuses a collector that has no attribute of its own.
jint get_gc_attribute_info(JNIEnv* /*env*/, jobject /*manager*/, GcAttribute* attributes,
                           jint capacity) {
  if (capacity < 1) return 0;
  attributes[0] = {"GcThreadCount", 'I', "Number of GC threads"};
  return 1;
}

struct GcStat {
  jlong index;  // 0 if there has been no collection.
  jlong start_millis;
  jlong end_millis;
  jobjectArray usage_before;
  jobjectArray usage_after;
  jint attribute_capacity;
  jvalue* attributes;
  jint attribute_count;
};

void get_last_gc_stat(JNIEnv* env, jobject manager, GcStat* stat) {
  enter(env, [&](Thread& thread) {
    const auto last = heap::last_collection(*collector_of(api::ref_of(manager)));
    stat->index = static_cast<jlong>(last.count);
    if (last.count == 0) return;
    std::tie(stat->start_millis, stat->end_millis) = reported_millis(last);
    stat->attribute_count = std::min(stat->attribute_capacity, 1);
    if (stat->attribute_count > 0) stat->attributes[0].i = static_cast<jint>(last.thread_count);
    if (!describe_pools(thread, last.before, handle_of(stat->usage_before)) ||
        !describe_pools(thread, last.after, handle_of(stat->usage_after))) {
      stat->index = 0;
    }
  });
}

}  // namespace

Throws<Handle> collector_bean(Thread& thread, heap::Collector collector) {
  return manager_bean(thread, raw(collector));
}

Pool pool_of(Ref bean) { return static_cast<Pool>(index_of(bean, pool_beans)); }

std::optional<heap::Collector> collector_of(Ref bean) {
  const size_t index = index_of(bean, manager_beans);
  if (index >= kCollectorCount) return std::nullopt;
  return static_cast<heap::Collector>(index);
}

// The duration is rounded so that the durations of a collector add up to its collection time.
std::pair<int64_t, int64_t> reported_millis(const heap::Collection& collection) {
  const int64_t total = collection.total_delay_nanos;
  const int64_t duration =
      total / os::kNanosPerMilli - (total - collection.delay.nanos) / os::kNanosPerMilli;
  const int64_t end = std::max(millis_since_start(collection.end_nanos), duration);
  return {end - duration, end};
}

Throws<Handle> new_usage(Thread& thread, heap::Usage usage) {
  return construct_usage(thread, 0, usage);
}

Throws<Handle> describe_pools(Thread& thread, const heap::Usage* usages, Handle array) {
  return runtime::build_array(
      thread, array.is_null() ? usage_class.allocate_array(thread, heap::kPoolCount) : array,
      [&](uint32_t pool) { return new_usage(thread, usages[pool]); });
}

void add_memory_functions(FunctionTable& table) {
  table.set(Slot::kGetMemoryPools, get_pools);
  table.set(Slot::kGetMemoryManagers, get_managers);
  table.set(Slot::kGetMemoryPoolUsage, get_pool_usage<&heap::PoolStatistics::current>);
  table.set(Slot::kGetPeakMemoryPoolUsage, get_pool_usage<&heap::PoolStatistics::peak>);
  table.set(Slot::kGetPoolCollectionUsage, get_pool_usage<&heap::PoolStatistics::after_collection>);
  table.set(Slot::kGetMemoryUsage, get_memory_usage);
  table.set(Slot::kGetGcExtAttributeInfo, get_gc_attribute_info);
  table.set(Slot::kGetLastGcStat, get_last_gc_stat);
}

}  // namespace bromo::management
