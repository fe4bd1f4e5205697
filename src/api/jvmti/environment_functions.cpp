// Creating and disposing of environments, and the functions that concern only an environment.
#include "api/jvmti/agents.h"
#include "api/jvmti/core/call.h"
#include "api/jvmti/core/environment.h"
#include "api/jvmti/core/events.h"
#include "api/jvmti/core/tags.h"
#include "api/jvmti/core/thread_states.h"
#include "api/jvmti/debugging/probes.h"

namespace bromo::jvmti {
namespace {

const FunctionTable& function_table() {
  static const FunctionTable table = [] {
    FunctionTable functions{};
    for (const auto add :
         {add_capability_functions,   add_class_functions,       add_code_event_functions,
          add_environment_functions,  add_event_functions,       add_frame_control_functions,
          add_heap_functions,         add_local_functions,       add_member_functions,
          add_module_functions,       add_monitor_functions,     add_native_functions,
          add_probe_functions,        add_raw_monitor_functions, add_redefinition_functions,
          add_sampling_functions,     add_stack_functions,       add_suspension_functions,
          add_system_functions,       add_tag_functions,         add_thread_functions,
          add_thread_group_functions, add_timer_functions,       add_extension_functions}) {
      add(functions);
    }
    return functions;
  }();
  return table;
}

bool is_supported(jint version) {
  const jint major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
  const jint minor = (version & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR;
  if (major == 1) return minor <= 2;
  return major >= 9 && (version & ~JVMTI_VERSION_MASK_MICRO) <= JVMTI_VERSION;
}

jvmtiError get_phase(Environment& env, jvmtiPhase& result) {
  constexpr jvmtiPhase kPhases[] = {JVMTI_PHASE_ONLOAD, JVMTI_PHASE_PRIMORDIAL, JVMTI_PHASE_START,
                                    JVMTI_PHASE_START,  JVMTI_PHASE_LIVE,       JVMTI_PHASE_DEAD};
  result = kPhases[raw(env.phase())];
  return JVMTI_ERROR_NONE;
}

jvmtiError dispose(Call& call) {
  Environment& env = call.env;
  reconfigure(call.thread_if_any(), [&] {
    store_relaxed(env.mark, 0);
    forget_in_thread_states(env);
    if (Thread* thread = call.thread_if_any()) remove_probes_of(*thread, env);
    env.tags->clear();
  });
  return JVMTI_ERROR_NONE;
}

jvmtiError get_storage(Environment& env, void*& data) {
  data = const_cast<void*>(load_acquire(env.storage));
  return JVMTI_ERROR_NONE;
}

jvmtiError set_storage(Environment& env, const void* data) {
  store_release(env.storage, data);
  return JVMTI_ERROR_NONE;
}

jvmtiError allocate(Environment& /*env*/, jlong size, unsigned char*& memory) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  memory = size == 0 ? nullptr : static_cast<unsigned char*>(std::malloc(size));
  return memory == nullptr && size != 0 ? JVMTI_ERROR_OUT_OF_MEMORY : JVMTI_ERROR_NONE;
}

jvmtiError deallocate(Environment& /*env*/, unsigned char* memory) {
  std::free(memory);
  return JVMTI_ERROR_NONE;
}

}  // namespace

jint create_environment(void** result, jint version) {
  if (!is_supported(version)) return JNI_EVERSION;
  if (vm_phase() != Phase::kOnLoad && Thread::current() == nullptr) return JNI_EDETACHED;
  auto* env = new Environment{{&function_table()}};
  env->tags = new TagTable;

  enlist_environment(*env, install_standing_hooks);
  *result = static_cast<jvmtiEnv*>(env);
  return JNI_OK;
}

void add_environment_functions(FunctionTable& table) {
  using enum During;
  offer<get_phase, kAnyPhase>(table.GetPhase);
  offer<dispose, kAnyPhase>(table.DisposeEnvironment);
  offer<get_storage, kAnyPhase>(table.GetEnvironmentLocalStorage);
  offer<set_storage, kAnyPhase>(table.SetEnvironmentLocalStorage);
  offer<allocate, kAnyPhase>(table.Allocate);
  offer<deallocate, kAnyPhase>(table.Deallocate);
}

}  // namespace bromo::jvmti
