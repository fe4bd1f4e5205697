// Freeing dead classes and loaders. The world is stopped, so no thread holds a leaf lock.
//
// What a live class has resolved is alive: its loader holds it, or its mirror's constants do. Only
// profiles, watched words, module edges and constraints can still point at the dead.
#include "linker/unloading.h"

#include <vector>

#include "base/log.h"
#include "base/options.h"
#include "heap/root_table.h"
#include "layout/profile.h"
#include "linker/class_factory.h"
#include "linker/constraints.h"
#include "linker/loader_records.h"
#include "linker/modules.h"
#include "linker/name_table.h"

namespace bromo::linker {
namespace {

bool is_dead_class(const Class& type) { return type.mirror.is_null(); }

bool is_dead_loader(const Loader& loader) { return !loader.is_boot() && loader.object->is_null(); }

void unlink_dead_classes(Loader& loader, FunctionRef<bool(Ref)> is_live,
                         std::vector<Class*>& dead) {
  for (Link<Class>* link = &loader.first_class; *link != nullptr;) {
    Class& type = **link;
    // The first classes wait for their mirrors.
    if (type.mirror.is_null() || is_live(type.mirror)) {
      link = &type.next_in_loader;
    } else {
      type.mirror = {};
      *link = type.next_in_loader;
      dead.push_back(&type);
    }
  }
}

void forget_dead_classes_in(Class& type) {
  const uint32_t only_subtype = type.concrete_subtype;
  if (only_subtype > Class::kMany && is_dead_class(*Link<Class>::from_bits(only_subtype))) {
    type.concrete_subtype = 0;
  }
  for_each_method_version(type, [](Method& method) {
    if (method.profile != nullptr) forget_dead_classes(method, is_dead_class);
  });
}

void free_classes(const std::vector<Class*>& dead) {
  if (dead.empty()) return;
  for_each_class([](Class& type) { forget_dead_classes_in(type); });
  for (Class* type : dead) {
    if (type->linkage != nullptr) {
      count_unloaded_class();
      if (log_enabled(LogTag::kClassUnload)) {
        log(LogTag::kClassUnload, "unloading class {}", type->external_name());
      }
    }
    free_class(*type);
  }
}

void free_loader(Loader& loader) {
  for_each_named(loader.packages, [](const Package& package) { release_symbol(*package.name); });
  for (Module* module = loader.first_module; module != nullptr; module = module->next_in_loader) {
    for (const Symbol* symbol : {module->name, module->version, module->location}) {
      if (symbol != nullptr) release_symbol(*symbol);
    }
    heap::vm_weak_roots.remove(module->object);
  }
  heap::vm_weak_roots.remove(loader.object);
  loader.arena->destroy();
}

}  // namespace

void visit_root_classes(FunctionRef<void(const Class&)> visit) {
  const bool keeps_all = !options().class_unloading;
  const MutexLock lock{tables_mutex};
  for (const Loader* loader = &boot_loader(); loader != nullptr; loader = loader->next) {
    if (!loader->is_permanent() && !keeps_all) continue;
    for (const Class* type = loader->first_class; type != nullptr; type = type->next_in_loader) {
      if (keeps_all || !can_die_alone(*type)) visit(*type);
    }
  }
}

void unload_classes(FunctionRef<bool(Ref)> is_live) {
  std::vector<Class*> dead_classes;
  std::vector<Loader*> dead_loaders;
  unlink_dead_classes(boot_loader(), is_live, dead_classes);
  for (Link<Loader>* link = &boot_loader().next; *link != nullptr;) {
    Loader& loader = **link;
    unlink_dead_classes(loader, is_live, dead_classes);
    if (is_dead_loader(loader)) {
      BROMO_CHECK(loader.first_class == nullptr);
      *link = loader.next;
      dead_loaders.push_back(&loader);
    } else {
      link = &loader.next;
    }
  }
  if (!dead_loaders.empty()) {
    forget_dead_constraints(is_dead_loader);
    for (Loader* loader = &boot_loader(); loader != nullptr; loader = loader->next) {
      forget_dead_modules(*loader, is_dead_loader);
    }
  }
  free_classes(dead_classes);
  for (Loader* loader : dead_loaders) free_loader(*loader);
}

}  // namespace bromo::linker
