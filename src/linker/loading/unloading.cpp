// Freeing dead classes and loaders. The program runs meanwhile, but cannot revive a dead class: see
// heap::mirror_if_alive. What a thread may be reading is freed only after the next safepoint.
//
// What a live class has resolved is alive: its loader holds it, or its mirror's constants do. Only
// profiles, watched words, lists of methods' versions, module edges and constraints can still point
// at the dead.
#include "linker/loading/unloading.h"

#include <vector>

#include "base/log/log.h"
#include "base/options/options.h"
#include "heap/roots/root_table.h"
#include "layout/metadata/profile.h"
#include "linker/classes/class_factory.h"
#include "linker/loaders/constraints.h"
#include "linker/loaders/digest_index.h"
#include "linker/loaders/loader_records.h"
#include "linker/loaders/member_ids.h"
#include "linker/loaders/modules.h"
#include "linker/tables/name_table.h"
#include "threads/recorder_hooks.h"

namespace bromo::linker {
namespace {

// One collector thread at a time works these lists off.
struct Unloading {
  std::vector<Class*> dead_classes;
  std::vector<Loader*> dead_loaders;
  std::vector<Class*> uncleaned_classes;  // Live classes that may point at dead ones.
};

[[clang::no_destroy]] constinit Unloading unloading;
constinit uint64_t dead_class_count = 0;

template <typename T>
T& take_last(std::vector<T*>& list) {
  T& last = *list.back();
  list.pop_back();
  return last;
}

bool is_dead_class(const Class& type) { return type.mirror.is_null(); }

bool is_dead_loader(const Loader& loader) { return !loader.is_boot() && loader.object->is_null(); }

void unlink_classes_of(Loader& loader, FunctionRef<bool(Ref)> is_live) {
  for (Link<Class>* link = &loader.first_class; *link != nullptr;) {
    Class& type = **link;
    // The first classes do not have their mirrors yet.
    if (type.mirror.is_null() || is_live(type.mirror)) {
      unloading.uncleaned_classes.push_back(&type);
      link = &type.next_in_loader;
    } else {
      store_relaxed(type.mirror, {});
      *link = type.next_in_loader;
      unindex_by_digest(type);
      withdraw_serial(type);
      unloading.dead_classes.push_back(&type);
      if (type.linkage != nullptr) count_unloaded_class(type);
      store_relaxed(dead_class_count, dead_class_count + 1);
    }
  }
}

// The newest version and the original live as long as their class.
void forget_dead_versions(Method& original) {
  for (Method* method = &original.current(); method != &original;) {
    Method& older = *method->predecessor;
    if (is_dead_class(older.keeper())) {
      store_release(method->predecessor, older.predecessor);
    } else {
      method = &older;
    }
  }
}

// A new subtype may change `concrete_subtype` at the same time, and then makes it kMany.
void forget_dead_classes_in(Class& type) {
  const uint32_t only_subtype = load_acquire(type.concrete_subtype);
  if (only_subtype > Class::kMany && is_dead_class(*Link<Class>::from_bits(only_subtype))) {
    compare_and_set(type.concrete_subtype, only_subtype, 0);
  }
  if (type.is_redefined) for_each_original_method(type, forget_dead_versions);
  for_each_method_version(type, [](Method& method) {
    if (load_acquire(method.profile) != nullptr) forget_dead_classes(method, is_dead_class);
  });
}

void announce_unloading(const Class& type) {
  if (log_enabled(LogTag::kClassUnload)) {
    log(LogTag::kClassUnload, "unloading class {}", type.external_name());
  }
  notify_tools(tool_hooks.class_unloading, type);
}

void free_loader(Loader& loader) {
  notify_recorder(recorder_hooks.loader_dying, loader);
  for_each_named(loader.packages, [](const Package& package) { release_symbol(*package.name); });
  for (Module* module = loader.first_module; module != nullptr; module = module->next_in_loader) {
    release_module_symbols(*module);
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

void unlink_dead_classes(FunctionRef<bool(Ref)> is_live) {
  const MutexLock lock{tables_mutex};
  unlink_classes_of(boot_loader(), is_live);
  for (Link<Loader>* link = &boot_loader().next; *link != nullptr;) {
    Loader& loader = **link;
    unlink_classes_of(loader, is_live);
    if (is_dead_loader(loader)) {
      BROMO_CHECK(loader.first_class == nullptr);
      *link = loader.next;
      unloading.dead_loaders.push_back(&loader);
    } else {
      link = &loader.next;
    }
  }
  if (unloading.dead_classes.empty()) unloading.uncleaned_classes.clear();
  if (unloading.dead_loaders.empty()) return;
  forget_dead_constraints(is_dead_loader);
  for (Loader* loader = &boot_loader(); loader != nullptr; loader = loader->next) {
    forget_dead_modules(*loader, is_dead_loader);
  }
}

uint64_t unloaded_class_count() { return load_relaxed(dead_class_count); }

bool forget_next_dead_classes() {
  if (unloading.uncleaned_classes.empty()) return false;
  forget_dead_classes_in(take_last(unloading.uncleaned_classes));
  return true;
}

bool free_next_dead() {
  if (!unloading.dead_classes.empty()) {
    Class& type = take_last(unloading.dead_classes);
    if (type.linkage != nullptr) announce_unloading(type);
    notify_recorder(recorder_hooks.class_dying, type);
    free_class(type);
  } else if (!unloading.dead_loaders.empty()) {
    free_loader(take_last(unloading.dead_loaders));
  } else {
    unloading = {};
    return false;
  }
  return true;
}

}  // namespace bromo::linker
