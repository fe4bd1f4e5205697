// The processor time and the memory that each thread has used.

#include "api/management/functions.h"
#include "api/management/threads.h"
#include "base/mutex.h"
#include "base/os/os.h"
#include "base/text.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "heap/heap.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"

namespace bromo::management {
namespace {

constexpr jlong kCurrentThread = 0;
constexpr jlong kUnknown = -1;

using Measure = jlong (*)(const Thread& thread);

template <bool kWithSystemTime>
jlong cpu_nanos(const Thread& thread) {
  return os::thread_cpu_nanos(thread.os_id,
                              kWithSystemTime ? os::CpuTime::kUserAndSystem : os::CpuTime::kUser);
}

Measure cpu_measure(jboolean with_system) {
  return with_system != 0 ? cpu_nanos<true> : cpu_nanos<false>;
}

jlong allocated_bytes(const Thread& thread) {
  return static_cast<jlong>(heap::allocated_bytes(thread));
}

jlong measure_one(JNIEnv* env, jlong id, Measure measure) {
  return enter(env, [&](Thread& self) {
    if (id == kCurrentThread) return measure(self);
    const ThreadListScope list{self};
    const Thread* target = runtime::find_platform_thread(id);
    return target == nullptr ? kUnknown : measure(*target);
  });
}

void measure_each(JNIEnv* env, jlongArray ids, jlongArray results, Measure measure) {
  enter(env, [&](Thread& thread) {
    const ThreadListScope list{thread};
    const std::span<jlong> wanted = heap::elements<jlong>(handle_of(ids));
    const std::span<jlong> values = heap::elements<jlong>(handle_of(results));
    for (size_t i = 0; i < values.size(); ++i) {
      const Thread* target = runtime::find_platform_thread(wanted[i]);
      values[i] = target == nullptr ? kUnknown : measure(*target);
    }
  });
}

// The heap's count includes what is unused of the threads' buffers. A thread may exchange its
// buffer meanwhile, so the result is kept from falling.
jlong measure_total_allocation(JNIEnv* env) {
  static constinit Mutex mutex;
  static jlong highest = 0;
  return enter(env, [&](Thread& self) {
    const ThreadListScope list{self};
    auto total = static_cast<jlong>(heap::total_allocated_bytes());
    for (const Thread* each = first_thread(); each != nullptr; each = each->next) {
      const auto granted = static_cast<jlong>(load_relaxed(each->allocated_bytes));
      total -= std::max<jlong>(granted - allocated_bytes(*each), 0);
    }
    const MutexLock lock{mutex};
    return highest = std::max(highest, total);
  });
}

// Fills as much of the two arrays as it can, and returns how much that is.
jint measure_internal_threads(JNIEnv* env, jobjectArray names, jlongArray times) {
  std::vector<std::pair<std::string, jlong>> found;
  enter(env, [&](Thread& self) {
    for_each_internal_thread(self, [&](const Thread& thread) {
      const std::string name =
          read_file(format("/proc/self/task/{}/comm", thread.os_id)).value_or("");
      found.emplace_back(format("{} {}", name.substr(0, name.find('\n')), thread.os_id),
                         cpu_nanos<true>(thread));
    });
  });
  const jint count = std::min(static_cast<jint>(found.size()), env->GetArrayLength(names));
  for (jint i = 0; i < count; ++i) {
    jstring name = env->NewStringUTF(found[i].first.c_str());
    if (name == nullptr) return 0;
    env->SetObjectArrayElement(names, i, name);
    env->SetLongArrayRegion(times, i, 1, &found[i].second);
  }
  return count;
}

}  // namespace

void add_thread_usage_functions(FunctionTable& table) {
  table.set(Slot::kGetInternalThreadTimes, measure_internal_threads);
  table.set(
      Slot::kGetThreadCpuTime,
      +[](JNIEnv* env, jlong id) { return measure_one(env, id, cpu_nanos<true>); });
  table.set(
      Slot::kGetThreadCpuTimeWithKind, +[](JNIEnv* env, jlong id, jboolean with_system) {
        return measure_one(env, id, cpu_measure(with_system));
      });
  table.set(
      Slot::kGetThreadCpuTimesWithKind,
      +[](JNIEnv* env, jlongArray ids, jlongArray times, jboolean with_system) {
        measure_each(env, ids, times, cpu_measure(with_system));
      });
  table.set(
      Slot::kGetOneThreadAllocatedMemory,
      +[](JNIEnv* env, jlong id) { return measure_one(env, id, allocated_bytes); });
  table.set(
      Slot::kGetThreadAllocatedMemory, +[](JNIEnv* env, jlongArray ids, jlongArray sizes) {
        measure_each(env, ids, sizes, allocated_bytes);
      });
  table.set(Slot::kGetTotalThreadAllocatedMemory, measure_total_allocation);
}

}  // namespace bromo::management
