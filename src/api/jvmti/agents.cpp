#include "api/jvmti/agents.h"

#include <dlfcn.h>

#include "api/jni/tables.h"
#include "api/jvmti/core/deferred_events.h"
#include "api/jvmti/core/events.h"
#include "api/jvmti/debugging/probes.h"
#include "base/mutex.h"
#include "base/options/flags.h"
#include "base/os/os.h"
#include "base/text.h"
#include "threads/tool_hooks.h"

namespace bromo::jvmti {
namespace {

using Callbacks = jvmtiEventCallbacks;
using EntryPoint = jint(JavaVM* vm, char* arguments, void* reserved);

// Libraries stay loaded, and the list only grows.
struct Library {
  void* handle;
  std::string suffix;  // The entry points' suffix, for an agent that is linked into the program.
  Library* next = nullptr;
};

constinit Mutex libraries_mutex;
Library* first_library = nullptr;
WatchedLoading most_watched = WatchedLoading::kNone;
[[clang::no_destroy]] constinit std::vector<LoadedAgent> agents;  // Under `libraries_mutex`.

Address find_in_agents(const char* symbol) {
  for (const Library* each = load_acquire(first_library); each != nullptr;
       each = load_acquire(each->next)) {
    if (void* function = dlsym(each->handle, symbol)) return address_of(function);
  }
  return 0;
}

// Returns false if the library was listed already.
bool enlist(void* handle, const std::string& suffix) {
  const MutexLock lock{libraries_mutex};
  Library** link = &first_library;
  for (; *link != nullptr; link = &(*link)->next) {
    if ((*link)->handle == handle && (*link)->suffix == suffix) return false;
  }
  store_release(*link, new Library{handle, suffix});
  store_release(tool_hooks.find_in_agents, find_in_agents);
  return true;
}

// A name is looked for among the JDK's libraries, and then wherever the dynamic linker looks.
void* open_library(const AgentOption& agent) {
  if (agent.is_path) return dlopen(agent.library.c_str(), RTLD_LAZY);
  const std::string file = format("lib{}.so", agent.library);
  void* handle = dlopen(format("{}/lib/{}", options().java_home, file).c_str(), RTLD_LAZY);
  return handle != nullptr ? handle : dlopen(file.c_str(), RTLD_LAZY);
}

// "/opt/libtool.so" gives "tool".
std::string_view name_of(const AgentOption& agent) {
  std::string_view name = agent.library;
  if (!agent.is_path) return name;
  name.remove_prefix(name.rfind('/') + 1);
  consume(name, "lib");
  return name.substr(0, name.rfind(".so"));
}

// The thread, if there is one, is in the native state.
AttachOutcome start_agent(const AgentOption& agent, const char* entry_point,
                          FunctionRef<void()> if_new) {
  void* program = dlopen(nullptr, RTLD_LAZY);
  const std::string own_suffix = format("_{}", name_of(agent));
  const bool is_built_in = dlsym(program, (entry_point + own_suffix).c_str()) != nullptr;
  const std::string suffix = is_built_in ? own_suffix : "";
  void* handle = is_built_in ? program : open_library(agent);
  if (handle == nullptr)
    return {format("Could not find agent library {}: {}", agent.library, dlerror())};
  auto* function = reinterpret_cast<EntryPoint*>(dlsym(handle, (entry_point + suffix).c_str()));
  if (function == nullptr)
    return {format("Agent library {} has no function {}", agent.library, entry_point)};
  if (enlist(handle, suffix)) if_new();
  // Agents keep this text, and some write to it.
  char* arguments = agent.arguments ? strdup(agent.arguments->c_str()) : nullptr;
  const int64_t start = os::monotonic_nanos();
  const jint return_code = function(jni::java_vm(), arguments, nullptr);
  if (Dl_info library{};
      return_code == JNI_OK && dladdr(reinterpret_cast<void*>(function), &library) != 0) {
    const MutexLock lock{libraries_mutex};
    agents.push_back(
        {agent, library.dli_fname, vm_phase() == Phase::kLive, start, os::monotonic_nanos()});
  }
  return {.return_code = return_code};
}

// An environment that is told of the VM's start may ask for class events then, as Java agents do.
size_t count_class_watchers() {
  size_t count = 0;
  for_each_environment([&](const Environment& env) {
    const Callbacks& told = env.callbacks;
    count += told.VMStart != nullptr || told.VMInit != nullptr ||
             told.ClassFileLoadHook != nullptr || told.ClassLoad != nullptr ||
             told.ClassPrepare != nullptr || env.has(Can::kHookAllClasses) ||
             env.has(Can::kStartEarly);
  });
  return count;
}

// The JDK's debugger starts by listing the classes that are there.
WatchedLoading loading_watched_by(const AgentOption& watcher) {
  if (watcher.is_path) return WatchedLoading::kAll;
  if (watcher.library == "jdwp") return WatchedLoading::kNone;
  return watcher.library == "instrument" ? WatchedLoading::kAfterBoot : WatchedLoading::kAll;
}

void start_environments(Thread& thread, bool early) {
  for_each_listener(thread, &Callbacks::VMStart, [&](Environment& env, auto callback) {
    if (env.has(Can::kStartEarly) == early) call_agent(thread, callback, &env, jni::env_of(thread));
  });
}

}  // namespace

Status load_agents() {
  for (const AgentOption& agent : options().agents) {
    const size_t watchers = count_class_watchers();
    const AttachOutcome outcome = start_agent(agent, "Agent_OnLoad", [] {});
    if (count_class_watchers() > watchers)
      most_watched = std::max(most_watched, loading_watched_by(agent));
    if (!outcome.failure.empty()) return Status::error("{}", outcome.failure);
    if (outcome.return_code != JNI_OK)
      return Status::error("agent library failed Agent_OnLoad: {}", agent.library);
  }
  set_vm_phase(Phase::kPrimordial);
  return {};
}

std::vector<LoadedAgent> loaded_agents() {
  const MutexLock lock{libraries_mutex};
  return agents;
}

WatchedLoading watched_loading() { return most_watched; }

void announce_core_library(Thread& thread) {
  reserve_spare_marks();
  set_vm_phase(Phase::kEarlyStart);
  start_environments(thread, true);
}

void announce_modules(Thread& thread) {
  set_vm_phase(Phase::kStart);
  start_environments(thread, false);
}

void announce_ready(Thread& thread) {
  set_vm_phase(Phase::kLive);
  if (first_environment() == nullptr) return;
  reconfigure(&thread, [] {});  // Most events wait for this phase.
  post(thread, &Callbacks::VMInit);
  post(thread, &Callbacks::ThreadStart);
}

bool warns_of_dynamic_agents() {
  return flag_origin(*find_flag("EnableDynamicAgentLoading")) == FlagOrigin::kDefault;
}

AttachOutcome attach_agent(Thread& thread, const AgentOption& agent) {
  if (!options().dynamic_agent_loading) {
    return {
        "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target "
        "VM."};
  }
  if (vm_phase() != Phase::kLive)
    return {"Dynamic agent loading is only permitted in the live phase"};
  // The library warns of Java agents by itself.
  const auto warn = [&] {
    if (!warns_of_dynamic_agents() || (!agent.is_path && agent.library == "instrument")) return;
    print(stderr,
          "WARNING: A JVM TI agent has been loaded dynamically ({})\n"
          "WARNING: -XX:+EnableDynamicAgentLoading hides this warning\n",
          agent.library);
  };
  AgentScope native{thread};
  return start_agent(agent, "Agent_OnAttach", warn);
}

void request_data_dump(Thread& thread) {
  for_each_listener(thread, &Callbacks::DataDumpRequest,
                    [&](Environment& env, auto callback) { call_agent(thread, callback, &env); });
}

void announce_death(Thread& thread) {
  static bool has_begun = false;
  if (load_acquire(first_library) == nullptr && first_environment() == nullptr) return;
  if (atomic_exchange(has_begun, true)) return;
  post(thread, &Callbacks::ThreadEnd);
  post_deferred_events(thread);
  for_each_listener(thread, &Callbacks::VMDeath, [&](Environment& env, auto callback) {
    call_agent(thread, callback, &env, jni::env_of(thread));
  });
  set_vm_phase(Phase::kDead);

  const AgentScope native{thread};
  for (const Library* each = first_library; each != nullptr; each = load_acquire(each->next)) {
    auto* unload = reinterpret_cast<void (*)(JavaVM*)>(
        dlsym(each->handle, ("Agent_OnUnload" + each->suffix).c_str()));
    if (unload != nullptr) unload(jni::java_vm());
  }
}

}  // namespace bromo::jvmti
