// Asking loaders for classes.
#include "linker/loading/loading.h"

#include "classfile/descriptor.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/loaders/loader_records.h"
#include "linker/loading/defining.h"
#include "linker/loading/derivation.h"
#include "linker/tables/hooks.h"
#include "linker/tables/library_members.h"
#include "linker/tables/name_table.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"
#include "threads/recorder_hooks.h"

namespace bromo::linker {
namespace {

constexpr size_t kMaxNameLength = 0xFFFF;

BootField parallel_lock_map{library::class_loader_class, "parallelLockMap"};
BootMethod load_class_method{library::class_loader_class, "loadClass",
                             "(Ljava/lang/String;)Ljava/lang/Class;"};
constinit BootClass class_not_found{"java/lang/ClassNotFoundException"};

Throws<Class*> call_loader(Thread& thread, Loader& loader, Handle object, std::string_view name) {
  const auto dotted = new_string(thread, classfile::dotted_name(name));
  if (!dotted) return dotted.thrown();
  const auto result = load_class_method.call(thread, {object, *dotted});
  if (!result) return result.thrown();
  if (result->as_handle().is_null()) return nullptr;
  Class& type = heap::class_from(result->as_handle());
  if (type.linkage == nullptr || type.is_hidden || type.name->text() != name) return nullptr;
  if (Class* recorded = find_named(loader.dictionary, name)) return recorded;
  return record_class(thread, loader, type);
}

// The built-in loaders pass the names in the boot loader's modules on to the boot loader. Doing
// that here is quicker, and needs no memory: a handler for a full heap names such classes.
Class* find_delegated_class(const Loader& loader, std::string_view name) {
  Class* type = loader.is_permanent() ? find_named(boot_loader().dictionary, name) : nullptr;
  return type != nullptr && module_of(*type).is_named() ? type : nullptr;
}

// A loader that is not parallel capable loads one class at a time, under its own monitor.
Throws<Class*> load_through(Thread& thread, Loader& loader, std::string_view name) {
  if (Class* type = find_delegated_class(loader, name)) return record_class(thread, loader, *type);
  if (!check_constructed(thread, loader)) return thread.thrown();
  const Handle object = thread.handle(loader_object(loader));
  if (!parallel_lock_map.get(object.peek()).is_null()) {
    return call_loader(thread, loader, object, name);
  }
  const size_t depth = thread.lock_depth();
  linker_hooks.enter_monitor(thread, object);
  Class* loaded = find_named(loader.dictionary, name);
  const auto type = loaded != nullptr ? loaded : call_loader(thread, loader, object, name);
  linker_hooks.release_locks_above(thread, depth);
  return type;
}

Throws<Class*> load_boot_class(Thread& thread, std::string_view name) {
  if (!classfile::is_valid_class_name(name)) return nullptr;
  if (!check_recursion_depth(thread)) return thread.thrown();
  return define_boot_class(thread, name);
}

Throws<Class*> load_array_class(Thread& thread, Loader& loader, std::string_view descriptor) {
  if (!classfile::is_valid_field_descriptor(descriptor)) return nullptr;
  const size_t dimensions = descriptor.find_first_not_of('[');
  const std::string_view element = descriptor.substr(dimensions);
  auto type = element[0] == 'L'
                  ? load_class_or_null(thread, loader, classfile::class_name_of(element))
                  : &primitive_class(kind_of_descriptor(element[0]));
  for (size_t level = 0; level < dimensions && type && *type != nullptr; ++level) {
    type = array_class_of(thread, **type);
  }
  return type;
}

}  // namespace

Throws<void> check_name_length(Thread& thread, std::string_view name) {
  if (name.size() <= kMaxNameLength) return {};
  constexpr size_t kShownLength = 128;
  return thread.raise(Error::kNoClassDefFound, "Class name exceeds maximum length of {}: {}...",
                      kMaxNameLength, name.substr(0, kShownLength));
}

Class* find_loaded_class(const Loader& loader, std::string_view name) {
  if (!name.starts_with('[')) return find_named(loader.dictionary, name);
  if (!classfile::is_valid_field_descriptor(name)) return nullptr;
  const size_t dimensions = name.find_first_not_of('[');
  const std::string_view element = name.substr(dimensions);
  Class* type = element[0] == 'L' ? find_named(loader.dictionary, classfile::class_name_of(element))
                                  : &primitive_class(kind_of_descriptor(element[0]));
  for (size_t level = 0; level < dimensions && type != nullptr; ++level) {
    type = load_acquire(type->array_class);
  }
  return type;
}

Throws<Class*> load_class_or_null(Thread& thread, Loader& loader, std::string_view name) {
  if (name.starts_with('[')) return load_array_class(thread, loader, name);
  if (Class* type = find_named(loader.dictionary, name)) return type;
  if (name.empty() || name.size() > kMaxNameLength) return nullptr;
  if (Derivation::is_open(loader, name)) return thread.raise(Error::kClassCircularity, "{}", name);
  const HandleScope scope{thread};
  const int64_t start = recorder_clock();
  const auto type =
      loader.is_boot() ? load_boot_class(thread, name) : load_through(thread, loader, name);
  if (type && *type != nullptr)
    notify_recorder(recorder_hooks.class_loaded, thread, **type, loader, start);
  return type;
}

Throws<Class*> load_class(Thread& thread, Loader& loader, std::string_view name) {
  if (!check_name_length(thread, name)) return thread.thrown();
  const auto type = load_class_or_null(thread, loader, name);
  if (type ? *type != nullptr : !class_not_found.is_instance(thread.pending_exception)) return type;
  const HandleScope scope{thread};
  return thread.raise_with_message(Error::kNoClassDefFound, std::string{name},
                                   thread.take_exception());
}

Throws<Class*> load_type(Thread& thread, Loader& loader, std::string_view descriptor) {
  const ValueKind kind = classfile::kind_of(descriptor);
  if (kind != ValueKind::kReference) return &primitive_class(kind);
  return load_class(thread, loader, classfile::class_name_of(descriptor));
}

Throws<Handle> load_parameter_types(Thread& thread, Loader& loader, std::string_view descriptor) {
  const auto count = static_cast<int32_t>(classfile::parameter_count(descriptor));
  const auto types = heap::allocate_array(thread, *well_known.mirror_array, count);
  if (!types) return types;
  size_t index = 0;
  for (const std::string_view parameter : classfile::Parameters{descriptor}) {
    const auto type = load_type(thread, loader, parameter);
    if (!type) return type.thrown();
    heap::store_element(*types, index++, type->mirror);
  }
  return types;
}

}  // namespace bromo::linker
