// The VM's view of the module graph, which java.lang.Module keeps up to date.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "layout/metadata/loader.h"
#include "threads/thread.h"

namespace bromo::linker {

// The record of java.base exists from the start. Until the module is defined, every boot class
// belongs to it.
void create_java_base();
Module& java_base();
bool java_base_is_defined();

// Returns the record of a java.lang.Module, or null for a named module that has not been defined.
Throws<Module*> module_record(Thread& thread, Handle module);
// Returns null until the library has made the java.lang.Module.
Ref module_object(const Module& module);

// Whether the module comes from the JDK's own image, as opposed to an application's.
bool is_jdk_module(const Module& module);

// `version` and `location` are Strings or null. Package names have slashes.
Throws<void> define_module(Thread& thread, Handle module, bool is_open, Handle version,
                           Handle location, const std::vector<std::string>& packages);
void set_boot_unnamed_module(Ref module);

// Adds the packages that the module's loader lacks, or none if the metadata space is full. The
// caller holds `tables_mutex`.
[[nodiscard]] bool add_packages(Module& module, std::span<const std::string_view> names);
Package* find_package(const Loader& loader, std::string_view name);
// The boot loader's packages that have a class.
std::vector<const Package*> boot_packages_in_use();

Throws<void> add_reads(Thread& thread, Module& from, Module& to);
Throws<void> add_export(Thread& thread, Package& package, Module& to);

bool reads(const Module& from, const Module& to);
bool is_exported(const Package& package, const Module& to);

void release_module_symbols(const Module& module);

// Drops the edges from this loader's modules to the modules of dead loaders. The caller holds
// `tables_mutex`, or has stopped the world.
void forget_dead_modules(Loader& loader, bool (*is_dead)(const Loader&));

// Sets the mirror's `module` field, for a class that was made before its module's object.
void set_mirror_module(const Class& type);

}  // namespace bromo::linker
