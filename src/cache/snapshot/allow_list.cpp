// A name that ends in '*' stands for all that start so. Nested classes go with their outer class.
#include "cache/snapshot/allow_list.h"

#include <algorithm>

#include "linker/linkage.h"
#include "linker/members.h"
#include "linker/modules.h"

namespace bromo::cache {
namespace {

constexpr std::string_view kListed[] = {
    // Method handles, and the class file library with which they generate code.
    "java/lang/invoke/*",
    "sun/invoke/*",
    "java/lang/runtime/*",
    "java/lang/classfile/*",
    "java/lang/constant/*",
    "jdk/internal/classfile/*",
    "jdk/internal/constant/*",
    "java/lang/reflect/AccessFlag",
    "java/lang/reflect/ClassFileFormatVersion",
    "jdk/internal/util/ClassFileDumper",
    "jdk/internal/util/ReferencedKeyMap",
    // What those and the module graph are made of.
    "java/lang/Boolean",
    "java/lang/Byte",
    "java/lang/Character",
    "java/lang/Class",
    "java/lang/ClassValue",
    "java/lang/Double",
    "java/lang/Float",
    "java/lang/Integer",
    "java/lang/Long",
    "java/lang/Short",
    "java/lang/String",
    "java/lang/Void",
    "java/lang/AbstractStringBuilder",
    "java/lang/StringBuilder",
    "java/lang/StringConcatHelper",
    "java/util/HexFormat",
    "java/lang/module/ModuleDescriptor$*",
    "java/lang/ref/Reference",
    "java/lang/ref/ReferenceQueue",
    "java/util/ArrayList",
    "java/util/Collections",
    "java/util/HashSet",
    "java/util/Optional",
    "java/util/WeakHashMap",
    "java/util/concurrent/ConcurrentHashMap",
    "java/util/concurrent/CopyOnWriteArrayList",
    "java/util/concurrent/atomic/AtomicInteger",
    "jdk/internal/misc/Unsafe",
};

constexpr std::string_view kNotListed[] = {
    "java/lang/invoke/MethodHandleNatives",  // It tells the library that method handles work.
    "java/lang/invoke/MethodHandleProxies",
};

constexpr std::string_view kBorrowers[] = {
    "java/lang/ClassLoader",
    "java/lang/Module",
    "java/lang/System",
    "java/util/ImmutableCollections",
    "jdk/internal/access/SharedSecrets",
    "jdk/internal/loader/BuiltinClassLoader",
    "jdk/internal/loader/ClassLoaders",
    "jdk/internal/module/Builder",
    "jdk/internal/module/ModuleLoaderMap",
    "jdk/internal/reflect/Reflection",
};

struct ArchiveField {
  std::string_view holder;
  std::string_view name;
  bool needs_default_modules = false;
};

constexpr ArchiveField kArchiveFields[] = {
    {"java/lang/Module$ArchivedData", "archivedData"},
    {"java/lang/ModuleLayer", "EMPTY_LAYER"},
    {"java/lang/module/Configuration", "EMPTY_CONFIGURATION"},
    {"java/util/ImmutableCollections", "archivedObjects"},
    {"jdk/internal/loader/ArchivedClassLoaders", "archivedClassLoaders", true},
    {"jdk/internal/module/ArchivedBootLayer", "archivedBootLayer", true},
    {"jdk/internal/module/ArchivedModuleGraph", "archivedModuleGraph"},
};

bool is_among(const Class& type, std::span<const std::string_view> patterns) {
  const std::string_view name = type.name->text();
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    if (pattern.ends_with('*')) return name.starts_with(pattern.substr(0, pattern.size() - 1));
    return name.substr(0, name.find('$')) == pattern;
  });
}

const ArchiveField* find_archive_field(const Field& field) {
  const auto* found = std::ranges::find_if(kArchiveFields, [&](const ArchiveField& each) {
    return each.holder == field.holder->name->text() && each.name == field.name->text();
  });
  return found == std::end(kArchiveFields) ? nullptr : found;
}

// javac's test of the assertion status is the only initialiser this short that sets that field.
bool has_nothing_to_initialize(const Class& type) {
  constexpr uint32_t kAssertionTestBytes = 18;
  const Method* initializer = type.linkage->initializer;
  return initializer == nullptr ||
         (initializer->bytecode_length <= kAssertionTestBytes &&
          linker::find_declared_field(type, "$assertionsDisabled", "Z") != nullptr);
}

bool supertypes_can_stay(const Class& type) {
  if (type.is_interface()) return true;
  return (type.super == nullptr || can_stay_initialized(*type.super)) &&
         std::ranges::all_of(type.linkage->all_interfaces, [](const Class* interface) {
           return !interface->linkage->declares_instance_bodies || can_stay_initialized(*interface);
         });
}

}  // namespace

bool is_listed(const Class& type) {
  return !type.is_hidden && is_among(type, kListed) && !is_among(type, kNotListed) &&
         can_stay_initialized(type);
}

bool can_stay_initialized(const Class& type) {
  if (type.linkage == nullptr) return true;
  if (!type.is_initialized() || &module_of(type) != &linker::java_base()) return false;
  return (type.is_hidden || has_nothing_to_initialize(type) ||
          (is_among(type, kListed) && !is_among(type, kNotListed))) &&
         supertypes_can_stay(type);
}

bool is_archive_field(const Field& field) { return find_archive_field(field) != nullptr; }

bool is_module_field(const Field& field) {
  const ArchiveField* found = find_archive_field(field);
  return found != nullptr && found->needs_default_modules;
}

bool borrows_its_objects(const Class& type) { return is_among(type, kBorrowers); }

Method* setup_method_of(const Class& type) {
  return linker::find_declared_method(type, "runtimeSetup", "()V");
}

}  // namespace bromo::cache
