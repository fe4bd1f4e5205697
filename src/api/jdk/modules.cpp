// The JVM_* functions for modules and the boot loader's packages. java.lang.Module, their only
// caller, has checked the arguments for null.
#include "linker/loaders/modules.h"

#include "api/entry.h"
#include "classfile/descriptor.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/loaders/loaders.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::api {
namespace {

std::string package_name(Ref dotted) {
  return linker::internal_name(linker::string_to_utf8(dotted));
}

Throws<Module*> defined_module(Thread& thread, jobject module) {
  const auto record = linker::module_record(thread, handle_of(module));
  if (!record || *record != nullptr) return record;
  return thread.raise(Error::kIllegalArgument, "the module has not been defined");
}

// Unnamed and open modules export everything already.
template <typename Change>
void change_exports(JNIEnv* env, jobject from, jstring dotted_name, Change change) {
  enter(env, [&](Thread& thread) -> Throws<bool> {
    const auto module = defined_module(thread, from);
    if (!module) return module.thrown();
    if (!module->is_named() || module->is_open) return false;
    const std::string name = package_name(ref_of(dotted_name));
    Package* package = linker::find_package(*module->loader, name);
    if (package == nullptr || package->module != *module) {
      return thread.raise(Error::kIllegalArgument, "Package {} not found in from_module {}", name,
                          module->name->text());
    }
    change(thread, *package);
    return true;
  });
}

// Returns null unless the boot loader has read a class of the package from somewhere.
const Symbol* source_of(const Package& package) {
  if (!load_relaxed(package.has_classes)) return nullptr;
  return package.module->is_named() ? package.module->location : load_acquire(package.boot_source);
}

}  // namespace

BROMO_EXPORT void JVM_DefineModule(JNIEnv* env, jobject module, jboolean is_open, jstring version,
                                   jstring location, jobjectArray packages) {
  enter(env, [&](Thread& thread) {
    const Ref array = ref_of(packages);
    std::vector<std::string> names(array.is_null() ? 0 : static_cast<size_t>(array.array_length()));
    for (size_t index = 0; index < names.size(); ++index) {
      names[index] = package_name(heap::load_element(array, index));
    }
    linker::define_module(thread, handle_of(module), is_open != 0, handle_of(version),
                          handle_of(location), names)
        .value_or_default();
  });
}

BROMO_EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv* env, jobject module) {
  enter(env, [&](Thread& /*thread*/) { linker::set_boot_unnamed_module(ref_of(module)); });
}

BROMO_EXPORT void JVM_AddReadsModule(JNIEnv* env, jobject from, jobject to) {
  enter(env, [&](Thread& thread) {
    const auto reader = defined_module(thread, from);
    if (!reader) return;
    if (ref_of(to).is_null()) return store_relaxed(reader->reads_all_unnamed, true);
    if (const auto target = defined_module(thread, to))
      linker::add_reads(thread, **reader, **target).value_or_default();
  });
}

BROMO_EXPORT void JVM_AddModuleExports(JNIEnv* env, jobject from, jstring name, jobject to) {
  change_exports(env, from, name, [&](Thread& thread, Package& package) {
    if (const auto target = defined_module(thread, to))
      linker::add_export(thread, package, **target).value_or_default();
  });
}

BROMO_EXPORT void JVM_AddModuleExportsToAll(JNIEnv* env, jobject from, jstring name) {
  change_exports(env, from, name, [](Thread& /*thread*/, Package& package) {
    store_relaxed(package.is_exported_to_all, true);
  });
}

BROMO_EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv* env, jobject from, jstring name) {
  change_exports(env, from, name, [](Thread& /*thread*/, Package& package) {
    store_relaxed(package.is_exported_to_unnamed, true);
  });
}

BROMO_EXPORT jstring JVM_GetSystemPackage(JNIEnv* env, jstring name) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const Package* package =
        linker::find_package(linker::boot_loader(), linker::string_to_utf8(ref_of(name)));
    const Symbol* source = package == nullptr ? nullptr : source_of(*package);
    if (source == nullptr) return Handle{};
    return linker::new_string(thread, source->text());
  });
}

BROMO_EXPORT jobjectArray JVM_GetSystemPackages(JNIEnv* env) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    std::vector<const Package*> packages = linker::boot_packages_in_use();
    std::erase_if(packages, [](const Package* package) { return source_of(*package) == nullptr; });
    const auto names = heap::allocate_array(thread, *linker::well_known.string_array,
                                            static_cast<int32_t>(packages.size()));
    if (!names) return names;
    for (size_t index = 0; index < packages.size(); ++index) {
      const auto name = linker::new_string(thread, packages[index]->name->text());
      if (!name) return name;
      heap::store_element(*names, index, *name);
    }
    return names;
  });
}

}  // namespace bromo::api
