// Finding modules, and widening what they may do.

#include "api/jvmti/core/call.h"

#include "heap/access.h"

#include "linker/loaders/loaders.h"
#include "linker/loaders/modules.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::jvmti {
namespace {

using linker::BootMethod;

constinit linker::BootClass module_class{"java/lang/Module"};
constinit linker::BootClass illegal_argument_class{"java/lang/IllegalArgumentException"};
BootMethod add_reads_method{library::modules_class, "addReads",
                            "(Ljava/lang/Module;Ljava/lang/Module;)V"};
BootMethod add_exports_method{library::modules_class, "addExports",
                              "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V"};
BootMethod add_opens_method{library::modules_class, "addOpens",
                            "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V"};
BootMethod add_uses_method{library::modules_class, "addUses",
                           "(Ljava/lang/Module;Ljava/lang/Class;)V"};
BootMethod add_provides_method{library::modules_class, "addProvides",
                               "(Ljava/lang/Module;Ljava/lang/Class;Ljava/lang/Class;)V"};

struct JavaModule : Handle {};

}  // namespace

template <>
struct Argument<JavaModule> {
  static jvmtiError check(jobject module) {
    if (module == nullptr) return JVMTI_ERROR_NULL_POINTER;
    return module_class.is_instance(convert(module).peek()) ? JVMTI_ERROR_NONE
                                                            : JVMTI_ERROR_INVALID_MODULE;
  }
  static JavaModule convert(jobject module) { return {Argument<Handle>::convert(module)}; }
};

namespace {

// An unnamed module may do everything already.
jvmtiError widen(Thread& thread, BootMethod& method, std::initializer_list<JavaValue> arguments) {
  const auto module = linker::module_record(thread, arguments.begin()->as_handle());
  if (!module) return JVMTI_ERROR_OUT_OF_MEMORY;
  if ((*module != nullptr && !module->is_named()) || method.call(thread, arguments))
    return JVMTI_ERROR_NONE;
  return illegal_argument_class.is_instance(thread.pending_exception) ? JVMTI_ERROR_ILLEGAL_ARGUMENT
                                                                      : JVMTI_ERROR_INTERNAL;
}

jvmtiError add_reads(Call& call, JavaModule module, JavaModule other) {
  return widen(call.thread(), add_reads_method, {module, other});
}

template <BootMethod& kMethod>
jvmtiError add_package(Call& call, JavaModule module, std::string_view package, JavaModule other) {
  const auto name = linker::new_string(call.thread(), package);
  return name ? widen(call.thread(), kMethod, {module, *name, other}) : JVMTI_ERROR_OUT_OF_MEMORY;
}

jvmtiError add_uses(Call& call, JavaModule module, Class& service) {
  return widen(call.thread(), add_uses_method, {module, heap::mirror_of(call.thread(), service)});
}

jvmtiError add_provides(Call& call, JavaModule module, Class& service, Class& provider) {
  Thread& thread = call.thread();
  return widen(thread, add_provides_method,
               {module, heap::mirror_of(thread, service), heap::mirror_of(thread, provider)});
}

jvmtiError is_modifiable_module(Call& /*call*/, JavaModule /*module*/, jboolean& answer) {
  answer = JNI_TRUE;
  return JVMTI_ERROR_NONE;
}

jvmtiError get_all(Call& call, jint& count, jobject*& modules) {
  std::vector<Handle> objects;
  linker::for_each_module([&](const Module& module) {
    const Ref object = linker::module_object(module);
    if (!object.is_null()) objects.push_back(call.thread().handle(object));
  });
  call.give_all(objects, count, modules);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_named(Call& call, Handle loader, std::string_view package_name, jobject& module) {
  if (!loader.is_null() && !heap::is_instance(loader, *linker::well_known.class_loader))
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const Loader* record = linker::find_loader(loader.peek());
  const Package* package =
      record == nullptr ? nullptr : linker::find_package(*record, package_name);
  call.give(module, package != nullptr && package->module->is_named()
                        ? linker::module_object(*package->module)
                        : Ref{});
  return JVMTI_ERROR_NONE;
}

}  // namespace

void add_module_functions(FunctionTable& table) {
  offer<get_all>(table.GetAllModules);
  offer<get_named>(table.GetNamedModule);
  offer<add_reads>(table.AddModuleReads);
  offer<add_package<add_exports_method>>(table.AddModuleExports);
  offer<add_package<add_opens_method>>(table.AddModuleOpens);
  offer<add_uses>(table.AddModuleUses);
  offer<add_provides>(table.AddModuleProvides);
  offer<is_modifiable_module>(table.IsModifiableModule);
}

}  // namespace bromo::jvmti
