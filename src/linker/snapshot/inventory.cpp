#include "linker/tables/inventory.h"

#include "layout/metadata/resolved.h"
#include "linker/classes/dispatch_tables.h"
#include "linker/classes/supertypes.h"
#include "linker/loaders/loaders.h"
#include "linker/tables/name_table.h"
#include "linker/tables/well_known.h"

namespace bromo::linker {
namespace {

void add_arena(Inventory& inventory, MetadataArena& arena) {
  arena = {};
  inventory.add(&arena, RecordGroup::kTables);
}

void add_module(Inventory& inventory, const Module* module);

void add_edges(Inventory& inventory, const ModuleEdge* edge) {
  for (; inventory.add(edge, RecordGroup::kTables); edge = edge->next)
    add_module(inventory, edge->module);
}

void add_module(Inventory& inventory, const Module* module) {
  for (; inventory.add(module, RecordGroup::kTables); module = module->next_in_loader) {
    add_edges(inventory, module->reads);
  }
}

void add_pool(Inventory& inventory, const ClassVersion& version) {
  const classfile::ConstantPool pool = version.pool();
  const std::span words{version.resolved.get(), pool.size()};
  inventory.add_array(words, RecordGroup::kPools);
  for (classfile::PoolIndex index{1}; index < words.size(); ++index) {
    if (pool.tag(index) == classfile::Tag::kUtf8) inventory.add_link_at(&version.pool_words[index]);
    const uint32_t& word = words[index];
    if (word == 0) continue;
    switch (pool.tag(index)) {
      using enum classfile::Tag;
      case kClass: break;
      case kFieldRef:
        inventory.add(Link<ResolvedField>::from_bits(word).get(), RecordGroup::kResolved);
        break;
      case kMethodRef:
      case kInterfaceMethodRef:
      case kInvokeDynamic:
        for (auto* call = Link<ResolvedCall>::from_bits(word).get();
             inventory.add(call, RecordGroup::kResolved);) {
          call = call->next;
        }
        break;
      default: continue;  // The word is an index, not a link.
    }
    inventory.add_link_at(&word);
  }
}

void add_version(Inventory& inventory, ClassVersion& version) {
  inventory.add(&version, RecordGroup::kTables);
  inventory.add_array(version.body, RecordGroup::kClassFiles);
  inventory.add_array(version.untransformed, RecordGroup::kClassFiles);
  inventory.add_array(version.pool_words, RecordGroup::kDescriptions);
  inventory.add_array(std::span{version.pool_tags.get(), version.pool_words.size()},
                      RecordGroup::kDescriptions);
  add_pool(inventory, version);
}

void add_linkage(Inventory& inventory, const Class& type) {
  ClassLinkage& linkage = *type.linkage;
  inventory.add(&linkage, RecordGroup::kTables);
  if (type.methods.empty()) linkage.method_keys = nullptr;
  inventory.add_array(std::span{linkage.method_keys.get(), type.methods.size()},
                      RecordGroup::kTables);
  inventory.add_array(linkage.method_index, RecordGroup::kTables);
  inventory.add_array(linkage.field_index, RecordGroup::kTables);
  inventory.add_array(linkage.all_interfaces, RecordGroup::kTables);
}

void add_class(Inventory& inventory, Class& type) {
  inventory.add(&type, RecordGroup::kInPlace, Class::bytes_for(type.vtable_length) - sizeof type);
  if (type.concrete_subtype > Class::kMany) inventory.add_link_at(&type.concrete_subtype);
  add_arena(inventory, *type.arena);
  inventory.add_array(type.reference_runs, RecordGroup::kTables);
  inventory.add_array(type.interfaces, RecordGroup::kTables);
  inventory.add_array(type.fields, RecordGroup::kDescriptions);
  inventory.add_array(type.methods, RecordGroup::kMethods);
  const std::span<SecondarySuper> supers = secondary_entries(type);
  inventory.add_array(std::span{supers.data(), supers.size() + 1},
                      RecordGroup::kTables);  // With the final null entry.
  list_dispatch_tables(inventory, type);
  if (type.linkage == nullptr) return;
  add_linkage(inventory, type);
  add_version(inventory, *type.version);
}

void add_loader(Inventory& inventory, const Loader& loader) {
  inventory.add(&loader, RecordGroup::kTables);
  add_arena(inventory, *loader.arena);
  add_module(inventory, loader.first_module);
  inventory.add_table(loader.dictionary);
  inventory.add_table(loader.packages);
  for_each_named(loader.packages, [&](const Package& package) {
    inventory.add(&package, RecordGroup::kTables);
    add_edges(inventory, package.exported_to);
  });
  for (Class* type = loader.first_class; type != nullptr; type = type->next_in_loader) {
    add_class(inventory, *type);
  }
}

}  // namespace

void list_metadata(Inventory& inventory) {
  for (const Loader* loader = &boot_loader(); loader != nullptr; loader = loader->next) {
    add_loader(inventory, *loader);
  }
  list_symbols(inventory);
  list_handle_primitives(inventory);
  list_boot_loader_link(inventory);
  list_java_base_link(inventory);
  for (size_t offset = 0; offset < sizeof well_known; offset += sizeof(Link<Class>)) {
    inventory.add_link_at(at_address<void>(address_of(&well_known) + offset));
  }
}

}  // namespace bromo::linker
