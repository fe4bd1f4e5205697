#include "api/jfr/module/recorder.h"

#include "api/jfr/events/collections.h"
#include "api/jfr/events/execution_samples.h"
#include "api/jfr/events/live_threads.h"
#include "api/jfr/module/event_classes.h"
#include "api/jfr/store/chunks.h"
#include "api/jfr/store/event.h"
#include "api/jfr/store/library.h"
#include "api/jfr/store/log.h"
#include "heap/access.h"
#include "linker/loaders/loaders.h"
#include "runtime/entries/thread_lifecycle.h"
#include "runtime/monitors/monitors.h"
#include "runtime/threads/java_threads.h"

namespace bromo::jfr {
namespace {

constinit bool has_thread = false;  // It is set under the library's lock.
constinit char dump_folder_path[PATH_MAX] = "";

Throws<void> ask_for_rotation(Thread& thread) {
  const auto jvm = library_class(thread, "jdk/jfr/internal/JVM");
  if (!jvm) return jvm.thrown();
  const Handle monitor = heap::load_reference(thread, heap::mirror_of(**jvm),
                                              field_named(**jvm, "CHUNK_ROTATION_MONITOR").offset);
  const runtime::MonitorScope locked{thread, monitor};
  return runtime::notify_monitor(thread, monitor, true);
}

// Otherwise a crash could leave events whose types are not described.
Throws<void> refresh_metadata(Thread& thread) {
  const auto repository = call_static(thread, "jdk/jfr/internal/MetadataRepository", "getInstance");
  if (!repository || !call_method(thread, "flush", {*repository})) return thread.thrown();
  return {};
}

// Without memory for a step, the next round tries again.
void tend_recording(Thread& thread) {
  static constinit int64_t next_refresh = 0;
  make_room(thread);
  if (chunk_is_full() && !ask_for_rotation(thread)) thread.take_exception();
  if (os::monotonic_nanos() >= next_refresh && take_news_of_event_types()) {
    if (!refresh_metadata(thread)) thread.take_exception();
    next_refresh = os::deadline_after(os::kNanosPerSecond);
  }
}

void serve(Thread& thread) {
  set_excluded(runtime::thread_id_of(thread.carrier_thread), true);
  bool has_registered_all = false;
  bool is_alarmed = false;
  int64_t next_chores = 0;
  while (true) {
    const HandleScope scope{thread};
    int64_t deadline = sample_periodically(thread);
    if (is_alarmed || os::monotonic_nanos() >= next_chores) {
      has_registered_all = has_registered_all || register_waiting_classes(thread);
      update_subscribers();
      next_chores = os::deadline_after(os::kNanosPerSecond);
      if (is_recording()) tend_recording(thread);
    }
    if (is_recording() || !has_registered_all) deadline = std::min(deadline, next_chores);
    const BlockedScope blocked{thread};
    is_alarmed = recorder_alarm().park(deadline);
  }
}

}  // namespace

void wake() {
  static constinit Mutex mutex;
  const MutexLock lock{mutex};
  if (recorder_is_awake()) return;
  if (!load_schema())
    fatal("the class library's jdk/jfr/internal/types/metadata.bin cannot be read");
  create_flight_record(schema_of(Type::kChunkHeader)->id);
  create_constant_tables();
  atomic_exchange(recorder_hooks.is_awake, true);
  linker::for_each_module([](const Module& module) { note_loader(StoreLock{}, *module.loader); });
  find_unregistered_classes();
  listen_to_collector();
}

Throws<void> create(Thread& thread) {
  if (has_thread) return {};
  if (is_disabled()) return thread.raise(Error::kIllegalState, "{}", kDisabledMessage);
  follow_live_threads(thread);
  register_waiting_classes(thread);
  if (!runtime::start_service_thread(thread, "JFR Recorder Thread", serve)) return thread.thrown();
  store_release(has_thread, true);
  return {};
}

bool is_disabled() {
  const Flag& flag = *find_flag("FlightRecorder");
  return flag_origin(flag) != FlagOrigin::kDefault && flag_value(flag) == FlagValue{false};
}

bool is_created() { return load_acquire(has_thread); }

void set_dump_folder(std::string_view folder) {
  dump_folder_path[folder.copy(dump_folder_path, PATH_MAX - 1)] = 0;
}

const char* dump_folder() { return dump_folder_path; }

}  // namespace bromo::jfr
