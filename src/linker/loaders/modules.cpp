// Defining modules, and the edges between them.
#include "linker/loaders/modules.h"

#include "base/log/log.h"
#include "base/snapshot_section.h"
#include "classfile/descriptor.h"
#include "heap/roots/root_table.h"
#include "layout/objects/pinned_fields.h"
#include "linker/loaders/loader_records.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/inventory.h"
#include "linker/tables/library_members.h"
#include "linker/tables/metadata_room.h"
#include "linker/tables/name_table.h"
#include "linker/tables/strings.h"

namespace bromo::linker {
namespace {

constinit BootClass module_class{"java/lang/Module"};
BootField module_name{module_class, "name"};
BootField module_loader{module_class, "loader"};

BROMO_IN_SNAPSHOT Link<Module> the_java_base;

// What java.lang.Module says of a module, apart from its objects.
struct ModuleDescription {
  std::string name;
  std::optional<std::string> version;
  std::optional<std::string> location;
  std::vector<std::string_view> packages;
};

std::optional<std::string> text_or_nothing(Handle string) {
  return string.is_null() ? std::nullopt : std::optional{string_to_utf8(string.peek())};
}

// Returns a module that is on no list yet, or null if the metadata space is full.
Module* new_module(Loader& loader) {
  Module* module = loader.arena->make<Module>();
  if (module != nullptr) module->loader = &loader;
  return module;
}

void enlist_module(Module& module) {
  module.next_in_loader = std::exchange(module.loader->first_module, &module);
}

// Returns false if the metadata space is full.
bool describe_module(Module& module, const ModuleDescription& description) {
  const auto give = [](Link<const Symbol>& link, const std::optional<std::string>& text) {
    return !text || (link = intern_symbol(*text)) != nullptr;
  };
  if (give(module.name, description.name) && give(module.version, description.version) &&
      give(module.location, description.location) && add_packages(module, description.packages)) {
    return true;
  }
  release_module_symbols(module);
  return false;
}

bool contains(const Link<ModuleEdge>& list, const Module& module) {
  for (const ModuleEdge* edge = load_acquire(list); edge != nullptr; edge = edge->next) {
    if (load_relaxed(edge->module) == &module) return true;
  }
  return false;
}

// Returns false if the metadata space is full.
bool add_edge(MetadataArena& arena, Link<ModuleEdge>& list, Module& module) {
  const MutexLock lock{tables_mutex};
  if (contains(list, module)) return true;
  for (ModuleEdge* edge = list; edge != nullptr; edge = edge->next) {
    if (edge->module != nullptr) continue;
    store_release(edge->module, &module);
    return true;
  }
  ModuleEdge* edge = arena.make<ModuleEdge>();
  if (edge == nullptr) return false;
  *edge = {&module, list};
  store_release(list, edge);
  return true;
}

// Returns what stands in the way of a new module, or "".
std::string find_conflict(const Loader& loader, std::string_view name,
                          const std::vector<std::string>& packages) {
  for (const Module* other = loader.first_module; other != nullptr; other = other->next_in_loader) {
    if (other->is_named() && other->name->text() == name) {
      return format("Module {} is already defined", name);
    }
  }
  for (const std::string& package : packages) {
    const Package* taken = find_package(loader, package);
    if (taken == nullptr) continue;
    const std::string owner = taken->module->is_named()
                                  ? format("another module, {},", taken->module->name->text())
                                  : "the unnamed module";
    return format("Package {} for module {} is already in {} defined to the class loader",
                  classfile::dotted_name(package), name, owner);
  }
  return {};
}

Throws<void> check_package_names(Thread& thread, const Loader& loader,
                                 const std::vector<std::string>& packages) {
  if (loader.is_boot_or_platform()) return {};
  for (const std::string& package : packages) {
    if (package != "java" && !package.starts_with("java/")) continue;
    return thread.raise(
        Error::kIllegalArgument,
        "Class loader (instance of): {} tried to define prohibited package name: {}",
        class_of(loader_object(loader)).external_name(), classfile::dotted_name(package));
  }
  return {};
}

}  // namespace

void create_java_base() {
  the_java_base = new_module(boot_loader());
  if (the_java_base == nullptr || !describe_module(*the_java_base, {"java.base"}))
    exit_for_lack_of_memory("the first module");
  enlist_module(*the_java_base);
}

void list_java_base_link(Inventory& inventory) { inventory.add_link_at(&the_java_base); }

Module& java_base() { return *the_java_base; }

bool java_base_is_defined() { return load_acquire(the_java_base->object) != nullptr; }

Throws<Module*> module_record(Thread& thread, Handle module) {
  if (Module* record = load_acquire(module.peek().field<Link<Module>>(kModuleModuleOffset)))
    return record;
  if (!module_name.get(module.peek()).is_null()) return nullptr;
  const auto loader = loader_of(thread, module_loader.get(thread, module));
  if (!loader) return loader.thrown();
  return loader->unnamed_module.get();
}

Ref module_object(const Module& module) {
  const Ref* root = load_acquire(module.object);
  return root == nullptr ? Ref{} : heap::RootTable::load_weak(root);
}

bool is_jdk_module(const Module& module) {
  if (module.location == nullptr || !module.loader->is_permanent()) return false;
  const std::string_view location = module.location->text();
  return location.starts_with("jrt:/java.") || location.starts_with("jrt:/jdk.");
}

Throws<void> define_module(Thread& thread, Handle module, bool is_open, Handle version,
                           Handle location, const std::vector<std::string>& packages) {
  const std::string name = string_to_utf8(module_name.get(module.peek()));
  const auto owner = loader_of(thread, module_loader.get(thread, module));
  if (!owner) return owner.thrown();
  Loader& loader = **owner;
  if (!check_package_names(thread, loader, packages) || !hold_for_loader(thread, loader, module)) {
    return thread.thrown();
  }
  const bool is_java_base = loader.is_boot() && name == "java.base" && !java_base_is_defined();
  const ModuleDescription description{name,
                                      text_or_nothing(version),
                                      text_or_nothing(location),
                                      {packages.begin(), packages.end()}};
  std::string conflict;
  const auto attempt = [&] {
    const MutexLock lock{tables_mutex};
    if (!is_java_base) conflict = find_conflict(loader, name, packages);
    if (!conflict.empty()) return true;
    Module* record = is_java_base ? &java_base() : new_module(loader);
    if (record == nullptr || !describe_module(*record, description)) return false;
    record->is_open = is_open;
    if (!is_java_base) enlist_module(*record);
    store_release(record->object, heap::vm_weak_roots.add(module.peek()));
    store_release(module.peek().field<Link<Module>>(kModuleModuleOffset), record);
    return true;
  };
  if (!admit_metadata(thread, loader.kind, sizeof(Module) + packages.size() * sizeof(Package),
                      attempt)) {
    return thread.thrown();
  }
  if (!conflict.empty()) return thread.raise_with_message(Error::kIllegalState, conflict);
  if (log_enabled(LogTag::kModuleLoad)) {
    log(LogTag::kModuleLoad, "{} location: {}", name, description.location.value_or("unknown"));
  }
  if (is_java_base) for_each_class([](Class& type) { set_mirror_module(type); });
  return {};
}

void set_boot_unnamed_module(Ref module) {
  store_release(boot_loader().unnamed_module->object, heap::vm_roots.add(module));
}

bool add_packages(Module& module, std::span<const std::string_view> names) {
  Loader& loader = *module.loader;
  LinkSpan<Package> packages;
  std::vector<Link<const Symbol>> symbols(names.size());
  if (!loader.arena->make_array(packages, names.size()) ||
      !make_room_for_names(*loader.arena, loader.packages, names.size()) ||
      !intern_symbols(names, symbols)) {
    return false;
  }
  for (size_t index = 0; index < names.size(); ++index) {
    if (find_package(loader, names[index]) != nullptr) {
      release_symbol(*symbols[index]);
    } else {
      packages[index] = {.name = symbols[index], .module = &module};
      place_named(*loader.packages, packages[index]);
    }
  }
  return true;
}

void release_module_symbols(const Module& module) {
  for (const Symbol* symbol : {module.name, module.version, module.location}) {
    if (symbol != nullptr) release_symbol(*symbol);
  }
}

Package* find_package(const Loader& loader, std::string_view name) {
  return find_named(loader.packages, name);
}

std::vector<const Package*> boot_packages_in_use() {
  std::vector<const Package*> packages;
  for_each_named(boot_loader().packages, [&](const Package& package) {
    if (load_relaxed(package.has_classes) && package.name->length() != 0) {
      packages.push_back(&package);
    }
  });
  return packages;
}

Throws<void> add_reads(Thread& thread, Module& from, Module& to) {
  if (!from.is_named()) return {};
  return take_metadata(thread, [&] { return add_edge(*from.loader->arena, from.reads, to); });
}

Throws<void> add_export(Thread& thread, Package& package, Module& to) {
  MetadataArena& arena = *package.module->loader->arena;
  return take_metadata(thread, [&] { return add_edge(arena, package.exported_to, to); });
}

bool reads(const Module& from, const Module& to) {
  if (!from.is_named() || &from == &to || &to == the_java_base) return true;
  return (!to.is_named() && load_relaxed(from.reads_all_unnamed)) || contains(from.reads, to);
}

bool is_exported(const Package& package, const Module& to) {
  const Module& owner = *package.module;
  if (&owner == &to || !owner.is_named() || owner.is_open) return true;
  return load_relaxed(package.is_exported_to_all) ||
         (!to.is_named() && load_relaxed(package.is_exported_to_unnamed)) ||
         contains(package.exported_to, to);
}

void forget_dead_modules(Loader& loader, bool (*is_dead)(const Loader&)) {
  const auto clean = [&](ModuleEdge* edge) {
    for (; edge != nullptr; edge = edge->next) {
      if (edge->module != nullptr && is_dead(*edge->module->loader)) edge->module = nullptr;
    }
  };
  for (Module* module = loader.first_module; module != nullptr; module = module->next_in_loader) {
    clean(module->reads);
  }
  for_each_named(loader.packages, [&](Package& package) { clean(package.exported_to); });
}

void set_mirror_module(const Class& type) {
  library::class_module.set(type.mirror, module_object(module_of(type)));
}

}  // namespace bromo::linker
