// JNI's invocation interface, and the ways in which the VM ends.
#include <cstdlib>
#include <cstring>

#include "api/attach/listener.h"
#include "api/diagnostics/tables.h"
#include "api/entry.h"
#include "api/jfr/jfr.h"
#include "api/jni/tables.h"
#include "api/jvmti/agents.h"
#include "api/launch.h"
#include "api/metrics/counters.h"
#include "api/metrics/gc_log.h"
#include "api/profiler/session.h"
#include "base/embedder_hooks.h"
#include "base/options/flags.h"
#include "base/options/vm_output.h"
#include "base/status.h"
#include "base/version.h"
#include "cache/snapshot/snapshot.h"
#include "linker/loaders/runtime_image.h"
#include "linker/tables/boot_members.h"
#include "runtime/entries/thread_lifecycle.h"
#include "runtime/threads/java_threads.h"
#include "target/target_description.h"
#include "threads/safepoint.h"
#include "vm/boot.h"
#include "vm/options/command_line.h"
#include "vm/options/java_home.h"
#include "vm/signals/fault_handler.h"
#include "vm/tiering/warm_start.h"

namespace bromo::vm {
namespace {

// A halted VM still exists, while the process runs its exit handlers.
enum class Phase : uint8_t { kUnborn, kStarting, kRunning, kHalted, kDestroyed };
Phase phase = Phase::kUnborn;
constinit thread_local bool is_starting_thread = false;
const Thread* halting_thread = nullptr;

bool has_ended() { return load_acquire(phase) >= Phase::kHalted; }

// Another thread of a halted VM may go on, and waits for ever when it next enters the VM.
bool is_gone() {
  const Phase now = load_acquire(phase);
  return now == Phase::kDestroyed || (now == Phase::kHalted && Thread::current() == halting_thread);
}

constinit linker::BootClass shutdown_class{"java/lang/Shutdown"};
linker::BootMethod run_shutdown_hooks{shutdown_class, "shutdown", "()V"};

// The start of JNI 1.1's arguments, which the launcher still uses to ask for a stack size.
struct ArgumentsOfJni1 {
  jint version;
  char** properties;
  jint check_source;
  jint native_stack_bytes;
  jint java_stack_bytes;
};

Status read_options(const JavaVMInitArgs& arguments) {
  CommandLine command_line{.ignore_unrecognized = arguments.ignoreUnrecognized != JNI_FALSE};
  for (const JavaVMOption& option : std::span(arguments.options, arguments.nOptions)) {
    const std::string_view text = option.optionString;
    const auto take_hook = [&]<typename Hook>(Hook& hook) {
      hook = reinterpret_cast<Hook>(option.extraInfo);
    };
    if (text == "exit") {
      take_hook(embedder_hooks.exit);
    } else if (text == "abort") {
      take_hook(embedder_hooks.abort);
    } else if (text == "vfprintf") {
      take_hook(embedder_hooks.vfprintf);
    } else {
      command_line.arguments.emplace_back(text);
    }
  }
  mutable_options() = {.java_home = find_java_home()};
  if (Status status = linker::open_runtime_image(); !status) return status;
  command_line.from_image = linker::read_from_java_base("jdk/internal/vm/options");
  command_line.library_version = class_library_version();
  if (Status status = expand_command_line(command_line); !status) {
    return status;
  }
  api::flags_from_files = command_line.flags_from_files;
  Status status = parse_command_line(command_line, inspect_machine(), mutable_options());
  mutable_options().avx_level = avx_level_in_use();
  return status;
}

// The options that are answered before the VM starts.
void answer_questions() {
  for (const std::string_view option : options().vm_arguments) {
    if (options().print_vm_options && option.starts_with("-XX:")) {
      print(vm_output(), "VM option '{}'\n", option.substr(std::strlen("-XX:")));
    }
  }
  if (options().print_chosen_flags) print(vm_output(), "{}\n", describe_chosen_flags());
  if (options().print_initial_flags) {
    write_text(vm_output(), describe_initial_flags());
    std::exit(0);
  }
  if (options().print_all_flags) write_text(vm_output(), describe_flags());
  if (options().print_version_and_exit) {
    print(vm_output(), "{} ({}) for linux-" BROMO_OS_ARCH "\n", kVmName,
          api::startup_property("java.vm.version"));
  }
  if (options().only_write_archive) print(stderr, "Bromo writes no HotSpot archive\n");
  if (options().print_version_and_exit || options().only_write_archive) std::exit(0);
}

// Daemon threads must not run Java code, nor the compiler install any, while the process exits.
void stop_for_ever(Thread& thread, Phase end) {
  jvmti::announce_death(thread);
  profiler::finish_whole_run(thread);
  jfr::finish_at_halt(thread);
  save_cache(thread);
  metrics::log_heap_at_exit();
  diagnostics::print_exit_reports(thread);
  attach::remove_socket();
  metrics::remove_counters();
  // A second thread that ends the VM waits here.
  [[maybe_unused]] static const WorldStop* last_stop = nullptr;
  last_stop = new WorldStop{thread, "exit"};
  halting_thread = &thread;
  store_release(phase, end);
  thread.stop_running(ThreadState::kNative);
}

Thread* attach(const char* name, Handle group, bool is_daemon) {
  if (has_ended()) return nullptr;
  unblock_fault_signals();
  Thread& thread = Thread::attach();
  if (runtime::attach_java_thread(thread, name, group, is_daemon)) {
    thread.stop_running(ThreadState::kNative);
    return &thread;
  }
  thread.pending_exception = {};
  jni::release_thread_state(thread);
  thread.detach();
  return nullptr;
}

void detach(Thread& thread) {
  if (has_ended()) return;
  thread.start_running();
  runtime::detach_java_thread(thread);
}

[[noreturn]] void write_snapshot_and_exit(Thread& thread) {
  Status status = cache::write_snapshot(thread, options().write_snapshot);
  if (!status) {
    print(stderr, "Bromo will start without a snapshot, which this class library rules out:\n{}\n",
          status.message());
  }
  std::fflush(nullptr);
  std::_Exit(0);
}

jint destroy() {
  if (load_acquire(phase) != Phase::kRunning) return JNI_ERR;
  Thread* thread = Thread::current();
  if (thread == nullptr) thread = attach("DestroyJavaVM", {}, false);
  if (thread == nullptr) return JNI_ERR;
  thread->start_running();
  thread->pending_exception = {};
  runtime::wait_for_other_user_threads(*thread);
  if (!options().write_snapshot.empty()) write_snapshot_and_exit(*thread);
  if (options().mark_snapshot_pages) {
    if (const Status status = cache::mark_written_pages(); !status) fatal("{}", status.message());
  }
  jfr::announce_shutdown(*thread, "No remaining non-daemon Java threads");
  // Shutdown hooks are registered through this class, so there are none unless it is loaded.
  if (shutdown_class.if_loaded() != nullptr && !run_shutdown_hooks.call(*thread)) {
    thread->pending_exception = {};
  }
  stop_for_ever(*thread, Phase::kDestroyed);
  return JNI_OK;
}

}  // namespace

BROMO_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  auto& old = *static_cast<ArgumentsOfJni1*>(arguments);
  if (old.version != JNI_VERSION_1_1)
    return jni::is_supported_version(old.version) ? JNI_OK : JNI_EVERSION;
  old.version = JNI_VERSION_1_2;
  old.java_stack_bytes =
      static_cast<jint>(Options{}.thread_stack_bytes + Thread::kStackMarginBytes);
  return JNI_EVERSION;
}

BROMO_EXPORT jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* raw_arguments) {
  const auto& arguments = *static_cast<const JavaVMInitArgs*>(raw_arguments);
  if (arguments.version == JNI_VERSION_1_1 || !jni::is_supported_version(arguments.version)) {
    return JNI_EVERSION;
  }
  if (!compare_and_set(phase, Phase::kUnborn, Phase::kStarting)) {
    return load_acquire(phase) == Phase::kDestroyed ? JNI_ERR : JNI_EEXIST;
  }
  is_starting_thread = true;
  if (Status status = read_options(arguments); !status) {
    print(vm_errors(), "{}\n", status.message());
    store_release(phase, Phase::kUnborn);
    return JNI_EINVAL;
  }
  answer_questions();
  jni::initialize({.attach = attach,
                   .detach = detach,
                   .destroy = destroy,
                   .is_gone = is_gone,
                   .create_tool_environment = jvmti::create_environment});
  if (Status status = boot(); !status) {
    print(vm_output(), "Error occurred during initialization of VM\n{}\n", status.message());
    store_release(phase, Phase::kDestroyed);
    return JNI_ERR;
  }
  // The snapshot for Java agents must not hold the launcher's classes, which come after any agent.
  if (!options().write_snapshot.empty() && !options().agents.empty()) {
    Thread::current()->start_running();
    write_snapshot_and_exit(*Thread::current());
  }
  store_release(phase, Phase::kRunning);
  *vm = jni::java_vm();
  *env = jni::env_of(*Thread::current());
  return JNI_OK;
}

BROMO_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  // Agents look for the VM while it starts. Any other thread would go on to attach too early.
  const Phase now = load_acquire(phase);
  const bool exists = now == Phase::kStarting ? is_starting_thread || Thread::current() != nullptr
                                              : now != Phase::kUnborn && now != Phase::kDestroyed;
  if (exists && capacity > 0) vms[0] = jni::java_vm();
  if (count != nullptr) *count = exists ? 1 : 0;
  return JNI_OK;
}

BROMO_EXPORT void JVM_BeforeHalt() {
  api::enter(api::env_of(*Thread::current()), [](Thread& thread) {
    jfr::announce_shutdown(thread, "Shutdown requested from Java");
  });
}

BROMO_EXPORT void JVM_Halt(jint status) {
  Thread& thread = *Thread::current();
  thread.start_running();
  stop_for_ever(thread, Phase::kHalted);
  if (embedder_hooks.exit != nullptr) embedder_hooks.exit(status);
  std::exit(status);
}

}  // namespace bromo::vm
