// The VM's view of the module graph, which java.lang.Module keeps up to date.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "layout/metadata/loader.h"
#include "threads/thread.h"

namespace bromo::linker {

// Its record exists from the start. Until it is defined, every boot class belongs to it.
void create_java_base();
Module& java_base();
bool java_base_is_defined();

// The record of a java.lang.Module; null for a named one that has not been defined.
Throws<Module*> module_record(Thread& thread, Handle module);
// Null until the library has made it.
Ref module_object(const Module& module);

// Whether it comes from the JDK's own image, as opposed to an application's.
bool is_jdk_module(const Module& module);

// `version` and `location` are Strings or null. Package names have slashes.
Throws<void> define_module(Thread& thread, Handle module, bool is_open, Handle version,
                           Handle location, const std::vector<std::string>& packages);
void set_boot_unnamed_module(Ref module);

// Adds those that the module's loader lacks, or none if the metadata space is full. The caller
// holds `tables_mutex`.
[[nodiscard]] bool add_packages(Module& module, std::span<const std::string_view> names);
Package* find_package(const Loader& loader, std::string_view name);
// The boot loader's packages that have a class.
std::vector<const Package*> boot_packages_in_use();

Throws<void> add_reads(Thread& thread, Module& from, Module& to);
Throws<void> add_export(Thread& thread, Package& package, Module& to);

bool reads(const Module& from, const Module& to);
bool is_exported(const Package& package, const Module& to);

void release_module_symbols(const Module& module);

// While the world is stopped: drops the edges from this loader's modules to those of dead loaders.
void forget_dead_modules(Loader& loader, bool (*is_dead)(const Loader&));

// For the classes that were made before their module's object.
void set_mirror_module(const Class& type);

}  // namespace bromo::linker
