// Class loaders, and the run-time packages and modules that they define.
#pragma once

#include "layout/metadata/class.h"

namespace bromo {

struct Module;

// One entry of a list of modules.
struct ModuleEdge {
  Link<Module> module;
  Link<ModuleEdge> next;
};

struct Module {
  // All three are null in an unnamed module. `version` and `location` may also be null in a named
  // one.
  Link<const Symbol> name;
  Link<const Symbol> version;
  Link<const Symbol> location;

  Link<Loader> loader;
  Link<Module> next_in_loader;
  Link<ModuleEdge> reads;
  Ref* object;  // A weak root: the java.lang.Module, which lives as long as the loader.
  bool is_open;
  bool reads_all_unnamed;

  bool is_named() const { return name != nullptr; }
};

// A run-time package. Every class has one, and two classes are in the same run-time package exactly
// when they share this object.
struct Package {
  Link<const Symbol> name;  // With slashes; empty for the unnamed package.
  Link<Module> module;
  Link<ModuleEdge> exported_to;
  // The boot append path entry that its first class came from, if any.
  Link<const Symbol> boot_source;
  bool is_exported_to_all;
  bool is_exported_to_unnamed;
  bool has_classes;
};

// An open-addressed set of things with a `name`, followed by its slots. See
// linker/tables/name_table.h.
template <typename T>
struct NameTable {
  uint32_t mask;
  uint32_t count;

  Link<T>* slots() const { return at_address<Link<T>>(address_of(this + 1)); }
};

enum class LoaderKind : uint8_t { kBoot, kPlatform, kApplication, kCustom };

struct Loader {
  Link<MetadataArena> arena;
  Link<Loader> next;  // In the list of all loaders, which starts with the boot loader.
  // The classes that it defined, hidden and array classes too; newest first.
  Link<Class> first_class;
  Link<NameTable<Class>> dictionary;  // The classes that it defined or initiated.
  Link<NameTable<Package>> packages;
  Link<Module> first_module;  // Includes the unnamed module.
  Link<Module> unnamed_module;
  Ref* object;  // A weak root: the ClassLoader. Null for the boot loader.
  LoaderKind kind;

  bool is_boot() const { return kind == LoaderKind::kBoot; }
  bool is_boot_or_platform() const { return kind <= LoaderKind::kPlatform; }
  // The built-in loaders are never unloaded.
  bool is_permanent() const { return kind != LoaderKind::kCustom; }
};

// Whether the class has an arena of its own, and so can die before its loader.
inline bool can_die_alone(const Class& type) { return type.arena != type.loader->arena; }

inline Module& module_of(const Class& type) { return *type.package->module; }

inline bool can_be_unloaded(const Class& type) {
  return type.is_hidden || !type.loader->is_permanent();
}

}  // namespace bromo
