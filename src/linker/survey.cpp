#include "linker/survey.h"

#include "layout/resolved.h"
#include "linker/dispatch_tables.h"
#include "linker/loaders.h"
#include "linker/name_table.h"
#include "linker/supertypes.h"
#include "linker/well_known.h"

namespace bromo::linker {
namespace {

void add_arena(Survey& survey, MetadataArena& arena) {
  arena = {};
  survey.add(&arena, Shelf::kTables);
}

void add_module(Survey& survey, const Module* module);

void add_edges(Survey& survey, const ModuleEdge* edge) {
  for (; survey.add(edge, Shelf::kTables); edge = edge->next) add_module(survey, edge->module);
}

void add_module(Survey& survey, const Module* module) {
  for (; survey.add(module, Shelf::kTables); module = module->next_in_loader) {
    add_edges(survey, module->reads);
  }
}

void add_pool(Survey& survey, const ClassVersion& version) {
  const classfile::ConstantPool pool = version.pool();
  const std::span words{version.resolved.get(), pool.size()};
  survey.add_array(words, Shelf::kPools);
  for (classfile::PoolIndex index = 1; index < words.size(); ++index) {
    if (pool.tag(index) == classfile::Tag::kUtf8) survey.add_link_at(&version.pool_words[index]);
    const uint32_t& word = words[index];
    if (word == 0) continue;
    switch (pool.tag(index)) {
      using enum classfile::Tag;
      case kClass: break;
      case kFieldRef:
        survey.add(Link<ResolvedField>::from_bits(word).get(), Shelf::kResolved);
        break;
      case kMethodRef:
      case kInterfaceMethodRef:
      case kInvokeDynamic:
        for (auto* call = Link<ResolvedCall>::from_bits(word).get();
             survey.add(call, Shelf::kResolved);) {
          call = call->next;
        }
        break;
      default: continue;  // An index.
    }
    survey.add_link_at(&word);
  }
}

void add_version(Survey& survey, ClassVersion& version) {
  survey.add(&version, Shelf::kTables);
  survey.add_array(version.body, Shelf::kClassFiles);
  survey.add_array(version.untransformed, Shelf::kClassFiles);
  survey.add_array(version.pool_words, Shelf::kDescriptions);
  survey.add_array(std::span{version.pool_tags.get(), version.pool_words.size()},
                   Shelf::kDescriptions);
  add_pool(survey, version);
}

void add_linkage(Survey& survey, const Class& type) {
  ClassLinkage& linkage = *type.linkage;
  survey.add(&linkage, Shelf::kTables);
  if (type.methods.empty()) linkage.method_keys = nullptr;
  survey.add_array(std::span{linkage.method_keys.get(), type.methods.size()}, Shelf::kTables);
  survey.add_array(linkage.method_index, Shelf::kTables);
  survey.add_array(linkage.field_index, Shelf::kTables);
  survey.add_array(linkage.all_interfaces, Shelf::kTables);
}

void add_class(Survey& survey, Class& type) {
  survey.add(&type, Shelf::kInPlace, Class::bytes_for(type.vtable_length) - sizeof type);
  if (type.concrete_subtype > Class::kMany) survey.add_link_at(&type.concrete_subtype);
  add_arena(survey, *type.arena);
  survey.add_array(type.reference_runs, Shelf::kTables);
  survey.add_array(type.interfaces, Shelf::kTables);
  survey.add_array(type.fields, Shelf::kDescriptions);
  survey.add_array(type.methods, Shelf::kMethods);
  const std::span<SecondarySuper> supers = secondary_entries(type);
  survey.add_array(std::span{supers.data(), supers.size() + 1}, Shelf::kTables);  // And its end.
  survey_dispatch_tables(survey, type);
  if (type.linkage == nullptr) return;
  add_linkage(survey, type);
  add_version(survey, *type.version);
}

void add_loader(Survey& survey, const Loader& loader) {
  survey.add(&loader, Shelf::kTables);
  add_arena(survey, *loader.arena);
  add_module(survey, loader.first_module);
  survey.add_table(loader.dictionary);
  survey.add_table(loader.packages);
  for_each_named(loader.packages, [&](const Package& package) {
    survey.add(&package, Shelf::kTables);
    add_edges(survey, package.exported_to);
  });
  for (Class* type = loader.first_class; type != nullptr; type = type->next_in_loader) {
    add_class(survey, *type);
  }
}

}  // namespace

void survey_metadata(Survey& survey) {
  for (const Loader* loader = &boot_loader(); loader != nullptr; loader = loader->next) {
    add_loader(survey, *loader);
  }
  survey_symbols(survey);
  survey_handle_primitives(survey);
  survey_boot_loader_link(survey);
  survey_java_base_link(survey);
  for (size_t offset = 0; offset < sizeof well_known; offset += sizeof(Link<Class>)) {
    survey.add_link_at(at_address<void>(address_of(&well_known) + offset));
  }
}

}  // namespace bromo::linker
