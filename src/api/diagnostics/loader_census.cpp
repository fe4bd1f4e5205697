#include "api/diagnostics/loader_census.h"

#include <unordered_map>

#include "base/printable.h"
#include "layout/metadata/metadata_arena.h"
#include "linker/loaders/loaders.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"

namespace bromo::diagnostics {
namespace {

linker::BootField name_field{library::class_loader_class, "name"};
linker::BootField parent_field{library::class_loader_class, "parent"};

// It reaches no safepoint, so addresses identify the loaders.
class Census {
 public:
  Census() {
    entries.push_back({.type = "<bootstrap>", .description = linker::describe_loader(Ref{})});
  }

  void add(const Class& type) {
    const Loader& loader = *type.loader;
    const Ref object = linker::loader_object(loader);
    if (object.is_null() && !loader.is_boot()) return;  // It is being unloaded.
    LoaderEntry& entry = entries[index_of(object)];
    if (entry.record == 0) {
      entry.record = address_of(&loader);
      add_arena(entry, *loader.arena);
      if (const NameTable<Class>* dictionary = loader.dictionary) {
        entry.dictionary_entries = dictionary->count;
        entry.dictionary_buckets = dictionary->mask + size_t{1};
      }
    }
    entry.class_bytes +=
        align_up(Class::bytes_for(type.vtable_length), size_t{1} << kClassGranuleShift);
    if (type.is_array() || type.is_primitive()) return;
    if (can_die_alone(type)) add_arena(entry, *type.arena);
    entry.classes.push_back(printable(type.external_name()));
  }

  std::vector<LoaderEntry> entries;

 private:
  static void add_arena(LoaderEntry& entry, const MetadataArena& arena) {
    entry.arena_bytes += arena.total_bytes();
    entry.free_bytes += arena.free_bytes();
  }

  // Reflection can make parents form a cycle, so each loader is marked as it is passed.
  size_t index_of(Ref loader) {
    std::vector<Ref> unknown;
    Ref ancestor = loader;
    for (; !ancestor.is_null() && indices_.emplace(ancestor.bits(), 0).second;
         ancestor = parent_field.get(ancestor)) {
      unknown.push_back(ancestor);
    }
    size_t index = ancestor.is_null() ? 0 : indices_[ancestor.bits()];
    for (; !unknown.empty(); unknown.pop_back()) {
      const Ref object = unknown.back();
      const Ref name = name_field.get(object);
      entries.push_back({.object = object.address(),
                         .parent = index,
                         .name = name.is_null() ? "" : printable(linker::string_to_utf8(name)),
                         .type = printable(class_of(object).external_name()),
                         .description = printable(linker::describe_loader(object))});
      index = indices_[object.bits()] = entries.size() - 1;
    }
    return index;
  }

  std::unordered_map<uint32_t, size_t> indices_;
};

}  // namespace

std::vector<LoaderEntry> take_loader_census() {
  Census census;
  linker::for_each_class([&](const Class& type) { census.add(type); });
  return std::move(census.entries);
}

}  // namespace bromo::diagnostics
