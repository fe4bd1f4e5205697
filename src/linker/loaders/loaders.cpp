// Loader records, and what each keeps alive.
#include "linker/loaders/loaders.h"

#include "base/snapshot_section.h"
#include "classfile/descriptor.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "heap/roots/root_table.h"
#include "layout/metadata/vm_descriptor.h"
#include "layout/objects/pinned_fields.h"
#include "linker/loaders/access.h"
#include "linker/loaders/constraints.h"
#include "linker/loaders/digest_index.h"
#include "linker/loaders/loader_records.h"
#include "linker/loaders/member_ids.h"
#include "linker/loaders/modules.h"
#include "linker/tables/inventory.h"
#include "linker/tables/library_members.h"
#include "linker/tables/metadata_room.h"
#include "linker/tables/name_table.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::linker {

constinit Mutex tables_mutex;

namespace {

BootField loader_unnamed_module{library::class_loader_class, "unnamedModule"};
BootField loader_name_and_id{library::class_loader_class, "nameAndId"};
BootField loader_held_objects{library::class_loader_class, "<held>"};

BROMO_IN_SNAPSHOT Link<Loader> the_boot_loader;
Loader* the_system_loader;
BROMO_IN_SNAPSHOT ClassCounts counts{};

// Room for a loader's Loader and Module records, and its first package and tables.
constexpr size_t kLoaderBytes = 224;

// Returns null if the metadata space is full.
Loader* new_loader(LoaderKind kind) {
  static_assert(sizeof(Loader) + sizeof(Module) <= kLoaderBytes);
  MetadataArena* arena = MetadataArena::create(kLoaderBytes);
  if (arena == nullptr) return nullptr;
  Loader* loader = arena->make<Loader>();
  loader->arena = arena;
  loader->kind = kind;
  loader->first_module = loader->unnamed_module = arena->make<Module>();
  loader->unnamed_module->loader = loader;
  return loader;
}

Link<Loader>& record_link(Ref class_loader) {
  return class_loader.field<Link<Loader>>(kClassLoaderLoaderOffset);
}

bool give_record(Ref class_loader, LoaderKind kind) {
  const MutexLock lock{tables_mutex};
  if (record_link(class_loader) != nullptr) return true;
  Loader* loader = new_loader(kind);
  if (loader == nullptr) return false;
  loader->object = heap::vm_weak_roots.add(class_loader);
  loader->unnamed_module->object = heap::vm_weak_roots.add(loader_unnamed_module.get(class_loader));
  if (loader->is_permanent()) heap::vm_roots.add(class_loader);
  loader->next = std::exchange(boot_loader().next, loader);
  store_release(record_link(class_loader), loader);
  return true;
}

LoaderKind kind_of_loader(const Class& type) {
  if (!type.loader->is_boot()) return LoaderKind::kCustom;
  const std::string_view name = type.name->text();
  if (name == "jdk/internal/loader/ClassLoaders$PlatformClassLoader") return LoaderKind::kPlatform;
  if (name == "jdk/internal/loader/ClassLoaders$AppClassLoader") return LoaderKind::kApplication;
  return LoaderKind::kCustom;
}

void count_loaded_class(const Class& type) {
  if (type.linkage == nullptr) return;
  ++counts.loaded;
  counts.loaded_bytes += type.version->class_file_size();
}

Thrown raise_constraint_violation(Thread& thread, const Loader& loader, const Class& type,
                                  const Class& other) {
  return thread.raise(Error::kLinkage,
                      "loader constraint violation: loader {} wants to load {} {}. A different {} "
                      "with the same name was previously loaded by {}. ({})",
                      describe_loader(loader), kind_word(type), type.external_name(),
                      kind_word(other), describe_loader(*other.loader),
                      describe_location_with_parent(other));
}

}  // namespace

void create_boot_loader() {
  the_boot_loader = new_loader(LoaderKind::kBoot);
  if (the_boot_loader == nullptr) exit_for_lack_of_memory("the boot loader");
  adopt_boot_loader();
}

void adopt_boot_loader() { vm_descriptor().boot_loader = the_system_loader = the_boot_loader; }

void list_boot_loader_link(Inventory& inventory) { inventory.add_link_at(&the_boot_loader); }

void set_system_loader(Loader& loader) { store_release(the_system_loader, &loader); }

Loader& boot_loader() { return *the_boot_loader; }

Loader& system_loader() { return *load_acquire(the_system_loader); }

Loader* find_loader(Ref class_loader) {
  return class_loader.is_null() ? &boot_loader() : load_acquire(record_link(class_loader)).get();
}

Throws<Loader*> loader_of(Thread& thread, Handle class_loader) {
  if (Loader* loader = find_loader(class_loader.peek())) return loader;
  const LoaderKind kind = kind_of_loader(heap::type_of(class_loader));
  if (!admit_metadata(thread, kind, kLoaderBytes,
                      [&] { return give_record(class_loader.peek(), kind); })) {
    return thread.thrown();
  }
  return find_loader(class_loader.peek());
}

Ref loader_object(const Loader& loader) {
  return loader.is_boot() ? Ref{} : heap::RootTable::load_weak(loader.object);
}

std::string describe_loader(const Loader& loader) { return describe_loader(loader_object(loader)); }

std::string describe_loader(Ref class_loader) {
  if (class_loader.is_null()) return "'bootstrap'";
  const Ref name = loader_name_and_id.get(class_loader);
  return name.is_null() ? class_of(class_loader).external_name() : string_to_utf8(name);
}

Throws<void> check_constructed(Thread& thread, const Loader& loader) {
  if (loader.is_permanent() || !module_object(*loader.unnamed_module).is_null()) return {};
  return thread.raise(Error::kInternal,
                      "Internal Error: the unnamed module of loader {} is null or not an instance "
                      "of java.lang.Module, as the loader's constructor has not run",
                      describe_loader(loader));
}

// A root would keep the loader itself alive, so the objects hang from the ClassLoader, in a list of
// pairs.
Throws<void> hold_for_loader(Thread& thread, Loader& loader, Handle object) {
  if (loader.is_permanent()) {
    heap::vm_roots.add(object.peek());
    return {};
  }
  const HandleScope scope{thread};
  const auto pair = heap::allocate_array(thread, *well_known.object_array, 2);
  if (!pair) return pair.thrown();
  const MutexLock lock{tables_mutex};
  heap::store_element(*pair, 0, object);
  heap::store_element(*pair, 1, loader_held_objects.get(loader_object(loader)));
  loader_held_objects.set(loader_object(loader), pair->peek());
  return {};
}

void enlist_class(Class& type) {
  const MutexLock lock{tables_mutex};
  type.next_in_loader = std::exchange(type.loader->first_class, &type);
  index_by_digest(type);
  assign_serial(type);
  count_loaded_class(type);
}

void count_unloaded_class(const Class& type) {
  ++counts.unloaded;
  counts.unloaded_bytes += type.version->class_file_size();
}

void recount_classes() {
  counts = {};
  for_each_class([](const Class& type) { count_loaded_class(type); });
}

ClassCounts class_counts() {
  const MutexLock lock{tables_mutex};
  return counts;
}

void for_each_class(FunctionRef<void(Class&)> visit) {
  const MutexLock lock{tables_mutex};
  for (const Loader* loader = the_boot_loader; loader != nullptr; loader = loader->next) {
    for (Class* type = loader->first_class; type != nullptr; type = type->next_in_loader) {
      visit(*type);
    }
  }
}

void for_each_module(FunctionRef<void(const Module&)> visit) {
  const MutexLock lock{tables_mutex};
  for (const Loader* loader = the_boot_loader; loader != nullptr; loader = loader->next) {
    for (const Module* each = loader->first_module; each != nullptr; each = each->next_in_loader)
      visit(*each);
  }
}

Throws<Class*> record_class(Thread& thread, Loader& loader, Class& type) {
  if (!type.loader->is_permanent()) {
    const HandleScope scope{thread};
    if (!hold_for_loader(thread, loader, thread.handle(type.mirror))) return thread.thrown();
  }
  Class* recorded = nullptr;
  const Class* required = nullptr;
  const auto attempt = [&] {
    const MutexLock lock{tables_mutex};
    recorded = find_named(loader.dictionary, type.name->text());
    if (recorded != nullptr) return true;
    if (!make_room_for_names(*loader.arena, loader.dictionary, 1)) return false;
    required = &settle_constraint(loader, type);
    if (required == &type) place_named(*loader.dictionary, *(recorded = &type));
    return true;
  };
  if (!take_metadata(thread, attempt)) return thread.thrown();
  if (recorded != nullptr) return recorded;
  return raise_constraint_violation(thread, loader, type, *required);
}

Throws<Package*> package_in(Thread& thread, Loader& loader, std::string_view name) {
  if (Package* package = find_named(loader.packages, name)) return package;
  const auto attempt = [&] {
    const MutexLock lock{tables_mutex};
    const bool is_early = loader.is_boot() && !java_base_is_defined();
    return add_packages(is_early ? java_base() : *loader.unnamed_module, {&name, 1});
  };
  if (!admit_metadata(thread, loader.kind, sizeof(Package), attempt)) return thread.thrown();
  return find_named(loader.packages, name);
}

}  // namespace bromo::linker
