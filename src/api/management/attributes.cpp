// The counters and switches that the management libraries ask for by number.
#include <unistd.h>

#include "api/management/functions.h"
#include "api/management/memory.h"
#include "api/management/threads.h"
#include "base/log/log.h"
#include "base/mutex.h"
#include "base/options/flags.h"
#include "base/os/os.h"
#include "linker/loaders/loaders.h"
#include "linker/tables/load_timer.h"
#include "runtime/compilation_statistics.h"
#include "runtime/threads/java_threads.h"
#include "threads/safepoint.h"
#include "threads/safepoint_statistics.h"

namespace bromo::management {
namespace {

enum class Counter : jint {
  kClassesLoaded = 1,
  kClassesUnloaded,
  kThreadsStarted,
  kLiveThreads,
  kPeakThreads,
  kDaemonThreads,
  kStartTime,
  kCompilationTime,
  kCollectionTime,
  kCollectionCount,
  kUptime,
  kLoadedBytes = 101,
  kUnloadedBytes,
  kLoadingTime,
  kFlagCount,
  kSafepoints,
  kSafepointStoppingTime,
  kSafepointTime,
  kApplicationTime,
  kInternalThreads,
  kClassesInitialized,
  kInitializationTime,
  kMethodBytes,
  kVerificationTime,
  kProcessId = 201,
  kGcAttributeCount = 401,
};

enum class Switch : jint {
  kVerboseGc = 21,
  kVerboseClass,
  kContentionTimes,
  kCpuTime,
  kAllocatedMemory,
};

enum class Statistic : jint {
  kPeakThreads = 801,
  kContentionCounts,
  kContentionTimes,
  kContention,
  kPeakPoolUsage,
};

constexpr jlong kUnknown = -1;

const int64_t start_wall_clock_nanos = os::wall_clock_nanos();

jlong millis(int64_t nanos) { return nanos / os::kNanosPerMilli; }

jlong read_collector(Ref manager, Counter counter) {
  const auto collector = manager.is_null() ? std::nullopt : collector_of(manager);
  if (!collector) return kUnknown;
  const heap::Collection last = heap::last_collection(*collector);
  return counter == Counter::kCollectionCount ? static_cast<jlong>(last.count)
                                              : millis(last.total_delay_nanos);
}

jlong count_internal_threads(Thread& self) {
  jlong count = 0;
  for_each_internal_thread(self, [&](const Thread&) { ++count; });
  return count;
}

jlong count_method_bytes() {
  size_t bytes = 0;
  linker::for_each_class([&](const Class& type) {
    for (const Method& method : type.methods) bytes += sizeof method + method.bytecode_length;
  });
  return static_cast<jlong>(bytes);
}

jlong read(Thread& thread, Handle manager, Counter counter) {
  switch (counter) {
    case Counter::kClassesLoaded: return static_cast<jlong>(linker::class_counts().loaded);
    case Counter::kClassesUnloaded: return static_cast<jlong>(linker::class_counts().unloaded);
    case Counter::kThreadsStarted: return runtime::thread_counts().started;
    case Counter::kLiveThreads: return runtime::thread_counts().live;
    case Counter::kPeakThreads: return runtime::thread_counts().peak;
    case Counter::kDaemonThreads: return runtime::thread_counts().daemons;
    case Counter::kStartTime: return start_wall_clock_nanos / os::kNanosPerMilli;
    case Counter::kCompilationTime: return millis(runtime::compilation_statistics().nanos());
    case Counter::kCollectionTime:
    case Counter::kCollectionCount: return read_collector(manager.peek(), counter);
    case Counter::kUptime: return millis_since_start(os::monotonic_nanos());
    case Counter::kInternalThreads: return count_internal_threads(thread);
    case Counter::kFlagCount: return static_cast<jlong>(all_flags().size());
    case Counter::kLoadedBytes: return static_cast<jlong>(linker::class_counts().loaded_bytes);
    case Counter::kUnloadedBytes: return static_cast<jlong>(linker::class_counts().unloaded_bytes);
    case Counter::kLoadingTime: return millis(linker::LoadTimer::total_nanos());
    case Counter::kVerificationTime: return millis(linker::VerificationTimer::total_nanos());
    case Counter::kClassesInitialized: return linker::InitializationTimer::count();
    case Counter::kInitializationTime: return millis(linker::InitializationTimer::total_nanos());
    case Counter::kMethodBytes: return count_method_bytes();
    case Counter::kSafepoints: return safepoint_statistics().count;
    case Counter::kSafepointStoppingTime: return millis(safepoint_statistics().stopping_nanos);
    case Counter::kSafepointTime: return millis(safepoint_statistics().nanos);
    case Counter::kApplicationTime:
      return millis_since_start(os::monotonic_nanos() - safepoint_statistics().nanos);
    case Counter::kProcessId: return getpid();
    case Counter::kGcAttributeCount: return 1;
  }
  return kUnknown;
}

jlong get_long_attribute(JNIEnv* env, jobject manager, Counter counter) {
  return enter(env, [&](Thread& thread) { return read(thread, api::handle_of(manager), counter); });
}

jint get_long_attributes(JNIEnv* env, jobject manager, const Counter* counters, jint count,
                         jlong* values) {
  jint known = 0;
  for (jint i = 0; i < count; ++i) {
    values[i] = get_long_attribute(env, manager, counters[i]);
    if (values[i] != kUnknown) ++known;
  }
  return known;
}

jboolean get_bool_attribute(JNIEnv* /*env*/, Switch which) {
  switch (which) {
    case Switch::kVerboseGc: return log_is_verbose(LogTag::kGc);
    case Switch::kVerboseClass: return log_is_verbose(LogTag::kClassLoad);
    case Switch::kContentionTimes: return load_relaxed(thread_switches.contention_times);
    case Switch::kCpuTime: return load_relaxed(thread_switches.cpu_time);
    case Switch::kAllocatedMemory: return load_relaxed(thread_switches.allocated_memory);
  }
  return JNI_FALSE;
}

// Returns the old setting.
jboolean set_bool_attribute(JNIEnv* env, Switch which, jboolean setting) {
  static constinit Mutex mutex;
  const MutexLock lock{mutex};
  const jboolean old = get_bool_attribute(env, which);
  const bool on = setting != 0;
  switch (which) {
    case Switch::kVerboseGc: (on ? enable_log : disable_log)(LogTag::kGc); break;
    case Switch::kVerboseClass: (on ? enable_log : disable_log)(LogTag::kClassLoad); break;
    case Switch::kContentionTimes: store_relaxed(thread_switches.contention_times, on); break;
    case Switch::kCpuTime: store_relaxed(thread_switches.cpu_time, on); break;
    case Switch::kAllocatedMemory: store_relaxed(thread_switches.allocated_memory, on); break;
  }
  return old;
}

// Of the thread with that id, or with 0 of all threads.
void reset_contention(Thread& self, jlong id, Statistic statistic) {
  const WorldStop stop{self, "contention reset"};
  for_each_java_thread([&](Thread& thread) {
    if (id != 0 && runtime::thread_id_of(thread.carrier_thread) != id) return;
    for (WaitRecord* record : {&thread.blocked_on_monitors, &thread.waited}) {
      if (statistic != Statistic::kContentionTimes) record->count = 0;
      if (statistic == Statistic::kContentionCounts) continue;
      record->total_nanos = 0;
      if (record->since != 0) record->since = os::monotonic_nanos();
    }
  });
}

jboolean reset_statistic(JNIEnv* env, jvalue subject, Statistic statistic) {
  return enter(env, [&](Thread& thread) {
    switch (statistic) {
      case Statistic::kPeakThreads: runtime::reset_peak_thread_count(); break;
      case Statistic::kContentionCounts:
      case Statistic::kContentionTimes:
      case Statistic::kContention: reset_contention(thread, subject.j, statistic); break;
      case Statistic::kPeakPoolUsage:
        heap::reset_peak_usage(pool_of(api::ref_of(subject.l)));
        break;
      default: return false;
    }
    return true;
  });
}

}  // namespace

int64_t millis_since_start(int64_t nanos) {
  return (nanos - os::start_nanos()) / os::kNanosPerMilli;
}

void add_attribute_functions(FunctionTable& table) {
  table.set(Slot::kGetLongAttribute, get_long_attribute);
  table.set(Slot::kGetLongAttributes, get_long_attributes);
  table.set(Slot::kGetBoolAttribute, get_bool_attribute);
  table.set(Slot::kSetBoolAttribute, set_bool_attribute);
  table.set(Slot::kResetStatistic, reset_statistic);
}

}  // namespace bromo::management
