#include "vm/boot.h"

#include <sys/resource.h>
#include <unistd.h>

#include <climits>

#include "api/jdk/archives.h"
#include "api/jdk/vm_natives.h"
#include "api/jfr/jfr.h"
#include "api/jni/tables.h"
#include "api/jvmti/agents.h"
#include "api/launch.h"
#include "api/metrics/gc_log.h"
#include "api/profiler/session.h"
#include "base/log/log.h"
#include "base/options/options.h"
#include "base/os/os.h"
#include "base/os/spare_memory.h"
#include "base/text.h"
#include "baseline/baseline.h"
#include "cache/application/application_cache.h"
#include "cache/generated/lambda_classes.h"
#include "cache/loading/read_ahead.h"
#include "cache/snapshot/snapshot.h"
#include "code/code_roots.h"
#include "codegen/stub_generator.h"
#include "heap/heap.h"
#include "heap/space/regions.h"
#include "layout/metadata/metadata_limit.h"
#include "linker/bootstrap.h"
#include "linker/classes/compile_commands.h"
#include "linker/tables/library_members.h"
#include "runtime/continuations/continuations.h"
#include "runtime/entries/thread_lifecycle.h"
#include "runtime/frames/exceptions.h"
#include "runtime/monitors/monitors.h"
#include "runtime/objects/native_lookup.h"
#include "runtime/threads/java_threads.h"
#include "target/float_mode.h"
#include "target/target_description.h"
#include "threads/safepoint.h"
#include "threads/stubs.h"
#include "vm/connect_layers.h"
#include "vm/signals/error_actions.h"
#include "vm/signals/fault_handler.h"
#include "vm/signals/signals.h"
#include "vm/tiering/forerunner.h"
#include "vm/tiering/tiering.h"

namespace bromo::vm {
namespace {

using linker::BootClass;
using linker::BootField;
using linker::BootMethod;

constinit BootClass system_class{"java/lang/System"};
BootMethod init_phase1{system_class, "initPhase1", "()V"};
BootMethod init_phase2{system_class, "initPhase2", "(ZZ)I"};
BootMethod init_phase3{system_class, "initPhase3", "()V"};

BootMethod get_system_loader{library::class_loader_class, "getSystemClassLoader",
                             "()Ljava/lang/ClassLoader;"};

constinit BootClass management_agent_class{"jdk/internal/agent/Agent"};
BootMethod start_management_agent{management_agent_class, "startAgent", "()V"};

constinit BootClass string_class{"java/lang/String"};
BootField compact_strings_field{string_class, "COMPACT_STRINGS"};

constinit BootClass constants_class{"jdk/internal/misc/UnsafeConstants"};
BootField address_size_field{constants_class, "ADDRESS_SIZE0"};
BootField page_size_field{constants_class, "PAGE_SIZE"};
BootField unaligned_access_field{constants_class, "UNALIGNED_ACCESS"};

// The soft limit is often 1024, which a server soon reaches.
void raise_open_file_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

Status check_boot_library_path() {
  const std::string path = api::startup_property("sun.boot.library.path");
  for (const std::string_view folder : split(path, ':')) {
    if (folder.size() < PATH_MAX) continue;
    return Status::error(
        "The VM tried to use a path that exceeds the maximum path length for this system. It is "
        "in sun.boot.library.path");
  }
  return {};
}

Status start_layers() {
  // The C++ runtime is the VM's own copy, so no other library sees this handler.
  std::set_new_handler([] { use_spare_memory("the VM's own data"); });
  connect_layers();
  // The heap places the window, on which the description of the target depends.
  if (Status status = heap::initialize(); !status) return status;
  metrics::log_heap_at_start();
  install_crash_handlers();
  install_signal_handlers();
  if (options().raise_file_limit) raise_open_file_limit();
  if (Status status = linker::load_compile_commands(options().compile_commands); !status) {
    return status;
  }
  cache::load_snapshot(jvmti::watched_loading());
  if (options().pre_touch_heap)
    heap::regions.pretouch_next(regions_for(options().initial_heap_bytes));
  publish_thread_list();
  codegen::generate_stubs();
  baseline::generate_interpreter();
  log(LogTag::kStartup, "Generated the interpreter");
  cache::open_application_cache();
  cache::connect_read_ahead();
  return runtime::initialize_native_lookup();
}

Throws<void> initialize_classes(Thread& thread, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (!BootClass{name}.initialize(thread)) return thread.thrown();
  }
  return {};
}

// UnsafeConstants' initialiser sets all its fields to zero, which is right for those that are not
// set here.
Throws<void> set_unsafe_constants(Thread& thread) {
  const auto type = constants_class.initialize(thread);
  if (!type) return type.thrown();
  address_size_field.at<int32_t>(type->mirror) = sizeof(Address);
  page_size_field.at<int32_t>(type->mirror) = static_cast<int32_t>(os::page_bytes());
  unaligned_access_field.at<bool>(type->mirror) = target_description().allows_unaligned_access;
  return {};
}

Throws<void> start_strings(Thread& thread) {
  const auto type = string_class.initialize(thread);
  if (!type) return type.thrown();
  compact_strings_field.at<bool>(type->mirror) = options().compact_strings;
  return {};
}

// The library counts on this order: its first classes refer to each other in cycles.
Throws<void> start_core_library(Thread& thread) {
  const bool can_run_java =
      cache::start_snapshot_classes(thread) && set_unsafe_constants(thread) &&
      start_strings(thread) &&
      initialize_classes(thread, {"java/lang/System", "java/lang/Class"}) &&
      runtime::create_main_thread(thread) &&
      initialize_classes(
          thread, {"java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"}) &&
      // An agent may count on seeing the errors' classes load after it has started.
      (jvmti::watched_loading() == WatchedLoading::kAll || runtime::preallocate_errors(thread)) &&
      init_phase1.call(thread);
  if (!can_run_java) return thread.thrown();
  jvmti::announce_core_library(thread);
  const bool is_started =
      runtime::preallocate_errors(thread) &&
      // Reflection on fields refuses to work until MethodHandleNatives is initialised.
      initialize_classes(thread, {"java/lang/invoke/MethodHandle", "java/lang/invoke/MemberName",
                                  "java/lang/invoke/MethodHandleNatives"}) &&
      compile_math_functions(thread) && start_signal_dispatcher(thread) &&
      profiler::start_for_whole_run(thread);
  if (!is_started) return thread.thrown();
  log(LogTag::kStartup, "Started the core library");
  return {};
}

Throws<void> start_class_loaders(Thread& thread) {
  if (!init_phase3.call(thread)) return thread.thrown();
  const auto system = get_system_loader.call(thread);
  if (!system) return system.thrown();
  return linker::adopt_system_loader(thread, system->as_handle());
}

// Any code may come to need these classes, as when a reference queue first has something to give.
// If that were at the end of the stack or of the heap, the class would fail for good.
Throws<void> initialize_classes_needed_anywhere(Thread& thread) {
  return initialize_classes(thread,
                            {"java/lang/Long", "java/lang/Short", "jdk/internal/vm/Continuation"});
}

Status start_library(Thread& thread) {
  const HandleScope scope{thread};
  const auto describe_failure = [&] {
    return Status::error("{}", runtime::describe_exception(thread.pending_exception));
  };
  if (Status status = linker::bootstrap(thread); !status) return status;
  start_forerunner();
  api::link_stand_ins();
  log(LogTag::kStartup, "Loaded the first classes");
  if (!start_core_library(thread)) return describe_failure();

  const auto status = init_phase2.call(thread, {false, false});
  if (!status) return describe_failure();
  // The library has printed the reason.
  if (status->as_int() != 0) return Status::error("The module system could not start");
  log(LogTag::kStartup, "Built the boot layer");
  jvmti::announce_modules(thread);

  if (!cache::link_lambda_archive(thread) || !start_class_loaders(thread) ||
      !initialize_classes_needed_anywhere(thread))
    return describe_failure();
  if (options().check_class_library) {
    const std::string missing = linker::find_missing_members(thread);
    if (!missing.empty())
      return Status::error("The class library lacks members that Bromo relies on:\n{}", missing);
  }
  begin_limiting_metadata();
  keep_spare_memory();
  jvmti::announce_ready(thread);
  if (Status status = jfr::start_from_options(thread); !status) return status;
  if (options().management_server && !start_management_agent.call(thread))
    return describe_failure();
  log(LogTag::kStartup, "Ready for the program");
  return {};
}

}  // namespace

Status boot() {
  if (Status status = check_boot_library_path(); !status) return status;
  if (Status status = jvmti::load_agents(); !status) return status;
  const JavaFloatModeScope float_mode;  // The VM's own threads inherit the mode.
  if (Status status = start_layers(); !status) return status;
  Thread& thread = Thread::attach();
  heap::start_background_thread();
  start_tiering();
  Status status = start_library(thread);
  thread.stop_running(ThreadState::kNative);
  return status;
}

}  // namespace bromo::vm
