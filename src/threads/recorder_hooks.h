// Where the VM tells Flight Recorder what it is doing.
//
// No hook is called until a program first uses the recorder. Unless a comment says otherwise, the
// thread is running, and the hook reaches no safepoint. Times are monotonic.
#pragma once

#include <span>
#include <vector>

#include "base/options/flags.h"
#include "base/os/os.h"
#include "classfile/method_code.h"
#include "threads/tool_hooks.h"

namespace bromo {

namespace classfile {
struct ClassFile;
}

namespace heap {
struct ClearingReport;
struct EvacuationOutcome;
struct EvacuationPlan;
}  // namespace heap

struct Frame;
enum class DeoptReason : uint8_t;

// A class file that the recorder may add its code to.
struct Instrumentation {
  Loader* loader;
  const Class* super;
  const Class* redefined;  // Null when the class is first defined.
  const classfile::ClassFile* file;
  // The hook leaves these as they are unless it changes the class.
  std::vector<uint8_t> new_bytes{};
  uint64_t class_id = 0;  // By which the new code names its class.
};

struct LibraryUse {
  bool is_load;
  const char* path;
  const char* error;  // Null on success.
};

struct HeapDumpReport {
  std::string_view path;
  size_t bytes;
  int gzip_level;
  bool overwrites;
  bool is_for_out_of_memory;
};

struct RecorderHooks {
  bool is_awake;

  // The function for a native method of jdk.jfr.internal.JVM. This hook is called at any time.
  Address (*find_native)(const Method& method);

  // --- Classes. The first three may run Java code, and only the third leaves an exception.
  void (*instrument)(Thread& thread, Instrumentation& instrumentation);
  void (*class_defined)(Thread& thread, Class& type, uint64_t class_id);
  Throws<void> (*class_initializing)(Thread& thread, const Class& type);
  // Before another thread can find a class that has an id from `instrument`.
  void (*class_created)(const Class& type, uint64_t class_id);
  void (*class_loaded)(Thread& thread, const Class& type, const Loader& initiator, int64_t start);
  void (*classes_redefined)(Thread& thread, std::span<const Class* const> classes,
                            bool is_retransformation, int64_t start);
  // The call at `bci` runs for the first time.
  void (*call_linked)(Method& caller, Bci bci, Method& target);
  void (*finalized)(Ref object);
  void (*metadata_exhausted)(Thread& thread, bool is_final);
  // The collector is about to free these.
  void (*class_dying)(const Class& type);
  void (*loader_dying)(const Loader& loader);

  // --- Threads and monitors. `thread_ending` and `monitor` may reach a safepoint.
  void (*thread_launched)(Thread& parent, Handle child);
  void (*thread_started)(Thread& thread, bool was_attached);
  void (*thread_ending)(Thread& thread);
  // `time` is the argument of Unsafe.park.
  void (*parked)(Thread& thread, bool is_absolute, int64_t time, int64_t start);
  // A virtual thread has just parked its carrier.
  void (*parked_while_pinned)(Thread& thread, Handle operation);
  void (*waited_for_initializer)(Thread& thread, const Class& type, int64_t start);
  void (*monitor)(Thread& thread, MonitorEvent event, Handle object, int64_t detail);
  // The current thread is about to release a monitor that others are waiting for.
  void (*monitor_releasing)(Ref object);
  void (*monitor_notified)(Thread& thread, Handle object, uint32_t count);
  void (*reserved_stack_opened)(Thread& thread, const Method& method);
  // The world runs again.
  void (*world_was_stopped)(Thread& thread, const char* reason, int64_t start, int64_t stopped,
                            int64_t end);

  // --- The heap
  // For an object that did not fit its thread's buffer. Only its header is set yet.
  void (*allocated_slowly)(const NoSafepoint& scope, Ref object, size_t bytes);
  void (*allocation_needs_collection)(Thread& thread, size_t bytes);
  // These three come in the midst of the collector's work, so they read no object.
  void (*references_cleared)(const heap::ClearingReport& report);
  // The caller, which need not be attached, has done its part of a parallel job in a pause.
  void (*pause_work_ended)(uint32_t worker, int64_t start);
  void (*evacuation_ended)(const heap::EvacuationPlan& plan,
                           const heap::EvacuationOutcome& outcome);
  void (*heap_dumped)(Thread& thread, const HeapDumpReport& dump, int64_t start);
  void (*explicit_collection_ended)(Thread& thread, bool is_concurrent, int64_t start);

  // --- Code. `code` is null if the optimizer has given up.
  void (*compiled)(Thread& thread, const Method& method, int32_t osr_bci, const Code* code,
                   int64_t start);
  // Before `compiled`, on the same thread, which need not be running. `name` lasts for ever.
  void (*compiler_phase_ended)(std::string_view name, int64_t start);
  void (*deoptimizing)(Thread& thread, const Frame& frame, DeoptReason reason);
  void (*code_space_full)(Thread& thread);

  // --- The process
  void (*library_used)(Thread& thread, const LibraryUse& use, int64_t start);
  // The thread need not be running.
  void (*flag_changed)(const Flag& flag, const FlagValue& old_value);
};

inline RecorderHooks recorder_hooks;

inline bool recorder_is_awake() { return load_acquire(recorder_hooks.is_awake); }

// For a hook's `start`. It is 0 if the recorder was not awake then.
inline int64_t recorder_clock() { return recorder_is_awake() ? os::monotonic_nanos() : 0; }

template <typename... Parameters, typename... Arguments>
void notify_recorder(void (*const& hook)(Parameters...), Arguments&&... arguments) {
  if (recorder_is_awake()) [[unlikely]]
    hook(std::forward<Arguments>(arguments)...);
}

// Agents and the recorder hear of the same steps at a monitor.
inline void announce_monitor(Thread& thread, MonitorEvent event, Handle object, int64_t detail) {
  notify_recorder(recorder_hooks.monitor, thread, event, object, detail);
  notify_tools(tool_hooks.monitor, thread, event, object, detail);
}

}  // namespace bromo
