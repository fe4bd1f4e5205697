// The native methods of jdk.jfr.internal.JVM. Each is written as a function of the running thread
// and its arguments, and `bind` makes a JNI function of that.
#include "api/jfr/module/natives.h"

#include <sys/sysinfo.h>
#include <unistd.h>

#include "api/entry.h"
#include "api/jfr/events/allocation_samples.h"
#include "api/jfr/events/deprecations.h"
#include "api/jfr/events/execution_samples.h"
#include "api/jfr/events/old_objects.h"
#include "api/jfr/events/periodic.h"
#include "api/jfr/module/event_classes.h"
#include "api/jfr/module/event_writer.h"
#include "api/jfr/module/method_tracing.h"
#include "api/jfr/module/recorder.h"
#include "api/jfr/store/chunks.h"
#include "api/jfr/store/library.h"
#include "api/jfr/store/log.h"
#include "base/options/options.h"
#include "base/os/machine.h"
#include "base/printable.h"
#include "heap/access.h"
#include "layout/flight_chunk.h"
#include "linker/tables/strings.h"
#include "runtime/frames/exceptions.h"
#include "runtime/objects/object_builder.h"
#include "runtime/threads/java_threads.h"

namespace bromo::jfr {
namespace {

// How a parameter of that type arrives from Java.
template <typename T>
struct Parameter {
  using Jni = T;
  static T from(T value) { return value; }
};
template <>
struct Parameter<Handle> {
  using Jni = jobject;
  static Handle from(jobject object) { return api::handle_of(object); }
};
template <>
struct Parameter<Class&> {
  using Jni = jclass;
  static Class& from(jclass mirror) { return api::class_of(mirror); }
};
template <>
struct Parameter<const std::string&> {
  using Jni = jstring;
  static std::string from(jstring text) { return to_standard_utf8(text_of(api::ref_of(text))); }
};

template <auto kBody, typename Result, typename... Parameters>
Address bind_with(Result (* /*signature*/)(Thread&, Parameters...)) {
  return address_of(+[](JNIEnv* env, jclass, typename Parameter<Parameters>::Jni... arguments) {
    return api::enter(env, [&](Thread& thread) {
      return kBody(thread, Parameter<Parameters>::from(arguments)...);
    });
  });
}

// For what the library asks before it knows that the recorder is wanted, as any MBean server does.
template <auto kBody>
Address bind_asleep() {
  return bind_with<+kBody>(+kBody);
}

// A method is bound as it is first called.
template <auto kBody>
Address bind() {
  wake();
  return bind_asleep<kBody>();
}

using Text = const std::string&;

template <auto kField, typename T>
void set_event_setting(Thread& /*thread*/, int64_t id, T value) {
  if (const auto type = type_with_id(id)) store_relaxed(settings_of(*type).*kField, value);
}

void set_enabled(Thread& /*thread*/, int64_t id, bool enables) {
  const auto type = type_with_id(id);
  if (type == Type::kObjectAllocationSample) emit_allocation_samples();
  if (!type || atomic_exchange(settings_of(*type).is_enabled, enables) == enables) return;
  fetch_add(settings_of(*type).switch_count, 1);
  if (type == Type::kOldObjectSample) forget_old_objects();
}

bool emit_periodic(Thread& thread, int64_t id, int64_t ticks, int64_t /*occasion*/) {
  const auto type = type_with_id(id);
  if (!type || !is_enabled(*type)) return false;
  const auto emit_from = [&](PeriodicEvents events) {
    const auto found = std::ranges::find(events, *type, &PeriodicEvent::type);
    if (found != events.end()) found->emit(thread, Interval::at(ticks));
    return found != events.end();
  };
  if (std::ranges::any_of(
          std::array{class_periodic_events(), code_periodic_events(), heap_periodic_events(),
                     thread_periodic_events(), vm_periodic_events()},
          emit_from))
    return true;
  const BlockedScope blocked{thread};
  return emit_from(system_periodic_events());
}

Throws<Handle> all_event_classes(Thread& thread) {
  const auto list = construct(thread, "java/util/ArrayList");
  if (!list) return list;
  for (const Handle mirror : configured_classes(thread)) {
    if (!call_method(thread, "add", {*list, mirror})) return thread.thrown();
  }
  return list;
}

Throws<void> retransform_event_classes(Thread& thread, Handle array) {
  std::vector<Class*> classes;
  for (int32_t i = 0; i < heap::array_length(array); ++i)
    classes.push_back(&heap::class_from(heap::load_element(array, i)));
  return instrument_loaded_classes(thread, classes);
}

Throws<Handle> ids_or_null(Thread& thread, const std::vector<int64_t>& ids) {
  return ids.empty() ? Handle{} : new_array<int64_t>(thread, ids);
}

Throws<Handle> set_trace_filters(Thread& thread, Handle classes, Handle methods, Handle annotations,
                                 Handle modifications) {
  std::vector<MethodFilter> filters;
  for (const int32_t bits : heap::elements<int32_t>(modifications)) {
    const auto text_in = [&](Handle array) {
      return text_of(heap::load_element(array, filters.size()));
    };
    filters.push_back({text_in(classes), text_in(methods), text_in(annotations), bits});
  }
  const auto ids = set_method_filters(thread, std::move(filters));
  return ids ? ids_or_null(thread, *ids) : ids.thrown();
}

// Only the total matters here: buffers are made as they are needed.
void set_memory(int64_t bytes) {
  store_relaxed(settings.memory_bytes, std::max<int64_t>(bytes, kMiB));
}

void set_global_buffers(std::optional<int64_t> count, std::optional<int64_t> bytes) {
  static constinit int64_t last_count = 0;  // The library's lock guards these.
  static constinit int64_t last_bytes = 0;
  last_count = count.value_or(last_count);
  last_bytes = bytes.value_or(last_bytes);
  if (int64_t total = 0; !__builtin_mul_overflow(last_count, last_bytes, &total) && total != 0)
    set_memory(total);
}

int64_t system_bytes(unsigned long sysinfo::* field) {
  struct sysinfo system{};
  sysinfo(&system);
  return static_cast<int64_t>(system.*field * system.mem_unit);
}

int64_t id_of_thread(Handle thread) { return runtime::thread_id_of(thread.peek()); }

// These two come with every event, and need no running thread.
jlong counter_time(JNIEnv* /*env*/, jclass /*jvm*/) { return ticks_now(); }
jlong commit(JNIEnv* /*env*/, jclass /*jvm*/, jlong end) {
  return static_cast<jlong>(commit_event(static_cast<Address>(end)));
}

struct Native {
  std::string_view name;  // With as much of its descriptor as tells it from its namesake.
  Address (*bind)();
};

constexpr Native kNatives[] = {
    // --- The recorder and its options
    {"registerNatives(", bind_asleep<[](Thread&) {}>},
    {"isAvailable(", bind_asleep<[](Thread&) { return !is_disabled(); }>},
    {"isProduct(", bind_asleep<[](Thread&) { return true; }>},
    {"createJFR(", bind<[](Thread& thread, bool fails) -> Throws<bool> {
       if (fails) return thread.raise(Error::kIllegalState, "Unable to start Jfr");
       return create(thread) ? Throws<bool>{true} : thread.thrown();
     }>},
    {"destroyJFR(", bind<[](Thread& thread) { return end_recording(thread), true; }>},
    {"setFileNotification(",
     bind_asleep<[](Thread&, int64_t bytes) { store_relaxed(settings.max_chunk_bytes, bytes); }>},
    {"setMemorySize(", bind_asleep<[](Thread&, int64_t bytes) { set_memory(bytes); }>},
    {"setGlobalBufferCount(",
     bind_asleep<[](Thread&, int64_t count) { set_global_buffers(count, {}); }>},
    {"setGlobalBufferSize(",
     bind_asleep<[](Thread&, int64_t bytes) { set_global_buffers({}, bytes); }>},
    {"setThreadBufferSize(", bind_asleep<[](Thread&, int64_t bytes) {
       store_relaxed(settings.thread_buffer_bytes, std::clamp<int64_t>(bytes, 4 * kKiB, 64 * kMiB));
     }>},
    {"setStackDepth(", bind_asleep<[](Thread&, int32_t depth) {
       store_relaxed(settings.stack_depth,
                     std::clamp<int32_t>(depth, 1, sampler::Stack::kCapacity));
     }>},
    {"setDumpPath(", bind_asleep<[](Thread&, Text folder) { set_dump_folder(folder); }>},
    {"getDumpPath(", bind_asleep<[](Thread& thread) { return new_text(thread, dump_folder()); }>},
    {"setRepositoryLocation(", bind<[](Thread&, Text folder) { set_repository(folder); }>},

    // --- Chunks
    {"beginRecording(", bind<[](Thread& thread) {
       start_system_rates(thread);
       begin_recording(thread);
       recorder_alarm().unpark();
     }>},
    {"endRecording(", bind<end_recording>},
    {"isRecording(", bind<[](Thread&) { return is_recording(); }>},
    {"setOutput(", bind<[](Thread& thread, Text path) {
       collect_samples();
       emit_deprecated_calls(thread);
       set_output(thread, path);
     }>},
    {"flush()", bind<[](Thread& thread) {
       collect_samples();
       flush(thread);
     }>},
    {"markChunkFinal(", bind<[](Thread&) { mark_final(); }>},
    {"shouldRotateDisk(", bind<[](Thread&) { return chunk_is_full(); }>},
    {"getChunkStartNanos(", bind<[](Thread&) { return chunk_start_nanos(); }>},
    {"storeMetadataDescriptor(", bind<[](Thread&, Handle array) {
       const std::span bytes = heap::elements<char>(array);
       set_metadata(StoreLock{}, {bytes.data(), bytes.size()});
     }>},
    {"emitDataLoss(", bind<[](Thread&, int64_t bytes) { count_lost_bytes(bytes); }>},

    // --- Clocks and the host
    {"counterTime(", [] { return address_of(counter_time); }},
    {"nanosNow(", bind<[](Thread&) { return chunk_clock_nanos(); }>},
    {"getTicksFrequency(", bind<[](Thread&) { return kTicksPerSecond; }>},
    {"getTimeConversionFactor(",
     bind<[](Thread&) { return double{kTicksPerSecond} / os::kNanosPerSecond; }>},
    {"getPid(", bind<[](Thread& thread) { return new_text(thread, format("{}", getpid())); }>},
    {"isContainerized(", bind<[](Thread&) { return options().is_containerized; }>},
    {"hostTotalMemory(", bind<[](Thread&) { return system_bytes(&sysinfo::totalram); }>},
    {"hostTotalSwapMemory(", bind<[](Thread&) { return system_bytes(&sysinfo::totalswap); }>},

    // --- The settings of the VM's events
    {"setEnabled(", bind<set_enabled>},
    {"setStackTraceEnabled(", bind<set_event_setting<&EventSettings::has_stack_trace, bool>>},
    {"setMiscellaneous(", bind<set_event_setting<&EventSettings::level, int64_t>>},
    {"setThreshold(", bind<[](Thread& thread, int64_t id, int64_t ticks) {
       return set_event_setting<&EventSettings::threshold_ticks>(thread, id, ticks), true;
     }>},
    {"setThrottle(", bind<[](Thread&, int64_t id, int64_t count, int64_t period_millis) {
       const auto type = type_with_id(id);
       if (type) settings_of(*type).throttle.set_rate(count, period_millis);
       return type.has_value();
     }>},
    {"setMethodSamplingPeriod(", bind<[](Thread&, int64_t id, int64_t millis) {
       constexpr int64_t kLongest = INT64_MAX / os::kNanosPerMilli;
       if (const auto type = type_with_id(id))
         set_sample_period(*type, std::clamp<int64_t>(millis, 0, kLongest) * os::kNanosPerMilli);
     }>},
    {"setCPUPeriod(", bind<[](Thread&, int64_t nanos) {
       set_sample_period(Type::kCPUTimeSample, std::max<int64_t>(nanos, 0));
     }>},
    {"setCPURate(", bind<[](Thread&, double rate) {
       const double nanos = available_processors(options()) * double{os::kNanosPerSecond} / rate;
       set_sample_period(Type::kCPUTimeSample,
                         rate > 0 ? static_cast<int64_t>(std::clamp(nanos, 1.0, 1e18)) : 0);
     }>},
    {"emitEvent(", bind<emit_periodic>},
    {"emitOldObjectSamples(", bind<[](Thread& thread, int64_t cutoff, bool emits_all, bool) {
       emit_old_objects(thread, cutoff, emits_all);
     }>},

    // --- Writing events in Java
    {"getEventWriter(", bind<current_event_writer>},
    {"newEventWriter(", bind<new_event_writer>},
    {"flush(L", bind<grow_event>},
    {"commit(", [] { return address_of(commit); }},
    {"getStackTraceId(", bind<stack_trace_key>},
    {"getClassId(", bind<[](Thread&, Class& type) { return raw(key_of(StoreLock{}, &type)); }>},
    {"getThreadId(", bind<[](Thread&, Handle thread) {
       return raw(key_of(StoreLock{}, JavaThread{thread.peek()}));
     }>},
    {"addStringConstant(", bind<[](Thread&, int64_t key, Handle string) {
       const std::string text = text_of(string.peek());
       return add_string(StoreLock{}, key, text), true;
     }>},
    {"registerStackFilter(", bind<[](Thread&, Handle classes, Handle methods) {
       return add_stack_filter(texts_of(classes.peek()), texts_of(methods.peek()));
     }>},
    {"unregisterStackFilter(", bind<[](Thread&, int64_t id) { remove_stack_filter(id); }>},
    {"exclude(", bind<[](Thread&, Handle thread) { set_excluded(id_of_thread(thread), true); }>},
    {"include(", bind<[](Thread&, Handle thread) { set_excluded(id_of_thread(thread), false); }>},
    {"isExcluded(Ljava/lang/Thread;",
     bind<[](Thread&, Handle thread) { return is_excluded(id_of_thread(thread)); }>},

    // --- Types and classes of events
    {"getTypeId(Ljava/lang/Class;",
     bind<[](Thread&, Class& type) { return class_id(StoreLock{}, type); }>},
    {"getTypeId(Ljava/lang/String;", bind<[](Thread&, Text name) {
       return static_cast<int64_t>(id_of_type_named(name).value_or(-1));
     }>},
    {"getAllEventClasses(", bind<all_event_classes>},
    {"getUnloadedEventClassCount(", bind<[](Thread&) { return unloaded_event_class_count(); }>},
    {"isExcluded(Ljava/lang/Class;",
     bind<[](Thread&, Class& type) { return !type.is_abstract() && !has_event_members(type); }>},
    {"isInstrumented(", bind<[](Thread&, Class& type) { return is_instrumented(type); }>},
    {"getConfiguration(", bind<configuration_of>},
    {"setConfiguration(", bind<[](Thread&, Class& type, Handle configuration) {
       if (has_event_members(type)) set_configuration(type, configuration.peek());
       return has_event_members(type);
     }>},
    {"setForceInstrumentation(", bind<[](Thread&, bool forces) { force_instrumentation(forces); }>},
    // Even with `retransform=false`, since the snapshot's classes are loaded before any option.
    {"getAllowedToDoEventRetransforms(", bind<[](Thread&) { return true; }>},
    {"retransformClasses(", bind<retransform_event_classes>},
    {"setMethodTraceFilters(", bind<set_trace_filters>},
    {"drainStaleMethodTracerIds(",
     bind<[](Thread& thread) { return ids_or_null(thread, take_unloaded_traced_classes()); }>},

    // --- The log. The library goes on to throw after `abort`, so the program need not end.
    {"log(", bind_asleep<[](Thread&, int32_t tags, int32_t level, Text text) {
       log_for_library(tags, level, text);
     }>},
    {"logEvent(", bind<[](Thread&, int32_t level, Handle lines, bool is_system) {
       log_event(level, texts_of(lines.peek()), is_system);
     }>},
    {"subscribeLogLevel(", bind_asleep<subscribe_to_log>},
    {"abort(", bind<[](Thread&, Text text) { log_error(text); }>},
    {"uncaughtException(", bind<[](Thread&, Handle /*thread*/, Handle exception) {
       log_error("The recordings could not be ended: " +
                 runtime::describe_exception(exception.peek()));
     }>},
};

}  // namespace

Address find_native(const Method& method) {
  const std::string signature = format("{}{}", method.name->text(), method.descriptor->text());
  for (const Native& native : kNatives) {
    if (signature.starts_with(native.name)) return native.bind();
  }
  return 0;
}

}  // namespace bromo::jfr
