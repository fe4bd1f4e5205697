#include "api/jvmti/instrumentation/class_events.h"

#include <cstdlib>

#include "api/jvmti/core/events.h"
#include "api/jvmti/core/hooks.h"
#include "api/jvmti/core/thread_states.h"
#include "api/jvmti/debugging/probes.h"
#include "heap/access.h"
#include "linker/loaders/loaders.h"
#include "linker/loaders/modules.h"
#include "linker/resolution/constant_values.h"
#include "linker/tables/library_members.h"

namespace bromo::jvmti {
namespace {

using Callbacks = jvmtiEventCallbacks;

linker::BootMethod transformed_by_agent{library::modules_class, "transformedByAgent",
                                        "(Ljava/lang/Module;)V"};

bool may_see_class_files(const Environment& env) {
  return env.phase() != Phase::kPrimordial ||
         (env.has(Can::kHookEarlyClasses) && env.has(Can::kHookAllClasses));
}

void run_hooks(Thread& thread, ClassFileChange& change, const Class* redefined,
               bool of_retransformers) {
  const std::string name{change.name};
  const Handle loader = thread.handle(linker::loader_object(*change.loader));
  const Handle mirror = redefined == nullptr ? Handle{} : heap::mirror_of(thread, *redefined);
  bool has_changed = false;
  for_each_listener(thread, &Callbacks::ClassFileLoadHook, [&](Environment& env, auto callback) {
    if (env.has(Can::kRetransform) != of_retransformers || !may_see_class_files(env)) return;
    const std::span<const uint8_t> bytes =
        change.new_bytes.empty() ? change.bytes : change.new_bytes;
    jint new_size = 0;
    unsigned char* new_bytes = nullptr;
    call_agent(thread, callback, &env,
               env.phase() == Phase::kPrimordial ? nullptr : jni::env_of(thread), mirror, loader,
               name.empty() ? nullptr : name.c_str(), change.protection_domain,
               static_cast<jint>(bytes.size()), bytes.data(), &new_size, &new_bytes);
    if (new_bytes == nullptr) return;
    if (of_retransformers && !has_changed) change.untransformed.assign(bytes.begin(), bytes.end());
    change.new_bytes.assign(new_bytes, new_bytes + std::max(new_size, 0));
    // An empty result must not be mistaken for no change.
    if (change.new_bytes.empty()) change.new_bytes.push_back(0);
    std::free(new_bytes);
    has_changed = true;
  });
}

}  // namespace

void transform_class_file(Thread& thread, ClassFileChange& change, const Class* redefined,
                          bool is_retransformation) {
  const HandleScope handles{thread};
  if (!is_retransformation) run_hooks(thread, change, redefined, false);
  run_hooks(thread, change, redefined, true);
}

void let_module_read_agents(Thread& thread, const Class& type) {
  static constinit thread_local const Module* in_progress = nullptr;
  const Module& module = module_of(type);
  if (!module.is_named() || vm_phase() < Phase::kStart || in_progress == &module) return;
  if (linker::reads(module, *linker::system_loader().unnamed_module) &&
      linker::reads(module, *linker::boot_loader().unnamed_module))
    return;
  const HandleScope handles{thread};
  const Module* outer = std::exchange(in_progress, &module);
  if (!transformed_by_agent.call(thread, {thread.handle(linker::module_object(module))}))
    thread.pending_exception = {};
  in_progress = outer;
}

void on_class_file_loading(Thread& thread, ClassFileChange& change) {
  transform_class_file(thread, change, nullptr, false);
}

void on_class_loaded(Thread& thread, Class& type, bool was_transformed) {
  if (vm_phase() < Phase::kEarlyStart) return;
  const HandleScope handles{thread};
  if (was_transformed) let_module_read_agents(thread, type);
  probe_new_class(thread, type);
  post(thread, &Callbacks::ClassLoad, heap::mirror_of(thread, type));
}

void on_class_prepared(Thread& thread, Class& type) {
  // Debuggers read constants before the class is initialised. Another thread may be initialising it
  // by now, so the fields that can change are left to that thread.
  if (!linker::assign_constant_values(thread, type, AccessFlags::kFinal))
    thread.pending_exception = {};
  post(thread, &Callbacks::ClassPrepare, heap::mirror_of(thread, type));
}

}  // namespace bromo::jvmti
