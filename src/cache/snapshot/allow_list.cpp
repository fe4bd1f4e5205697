// A name that ends in '*' stands for all names with that prefix. Nested classes go with their outer
// class.
#include "cache/snapshot/allow_list.h"

#include <algorithm>

#include "base/options/options.h"
#include "linker/classes/members.h"
#include "linker/loaders/modules.h"
#include "linker/tables/linkage.h"

namespace bromo::cache {
namespace {

constexpr std::string_view kListed[] = {
    // Method handles, and the class file library with which they generate code.
    "java/lang/invoke/*",
    "sun/invoke/*",
    "java/lang/runtime/ObjectMethods",
    "java/lang/classfile/*",
    "java/lang/constant/*",
    "jdk/internal/classfile/*",
    "jdk/internal/constant/*",
    "java/lang/reflect/AccessFlag",
    "java/lang/reflect/ClassFileFormatVersion",
    "jdk/internal/util/ClassFileDumper",
    "jdk/internal/util/ReferencedKeyMap",
    // What method handles and the module graph are made of.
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
    // Tables that take long to fill, and what they are made of.
    "java/lang/CharacterData*",
    "java/math/BigDecimal",
    "java/math/BigInteger",
    "java/math/MathContext",
    "java/math/RoundingMode",
    "java/nio/ByteOrder",
    "java/util/concurrent/ConcurrentLinkedQueue",
    "java/util/jar/Attributes",
    "java/util/regex/Pattern",
    "jdk/internal/util/ByteArray",
};

constexpr std::string_view kNotListed[] = {
    // Its initialiser tells the library that method handles work.
    "java/lang/invoke/MethodHandleNatives",
    "java/lang/invoke/MethodHandleProxies",
    "java/lang/Class$Holder",
};

// Native methods, and static fields of classes that are initialised in each run.
constexpr std::string_view kInvariants[] = {
    // Questions about the library's own classes, which only options that rule out the snapshot
    // alter.
    "java/lang/Class.desiredAssertionStatus0",
    "java/lang/Class.getDeclaredMethods0",
    "java/lang/Class.getPrimitiveClass",
    "java/lang/Class.initClassName",
    "java/lang/Class.registerNatives",
    "java/lang/ClassLoader.findBootstrapClass",
    "java/lang/String.intern",
    "java/lang/invoke/MethodHandleNatives.*",
    "jdk/internal/misc/Unsafe.arrayBaseOffset0",
    "jdk/internal/misc/Unsafe.arrayIndexScale0",
    "jdk/internal/misc/Unsafe.ensureClassInitialized0",
    "jdk/internal/misc/Unsafe.objectFieldOffset1",
    "jdk/internal/misc/Unsafe.registerNatives",
    "jdk/internal/misc/Unsafe.shouldBeInitialized0",
    "jdk/internal/reflect/Reflection.*",
    // Their leaf functions hide them from the audit, except where an allocation buffer runs out.
    "java/lang/Object.clone",
    "java/lang/reflect/Array.newArray",
    // A weak table polls its queue with these, if a collection has just cleared one of its keys.
    "jdk/internal/vm/Continuation.pin",
    "jdk/internal/vm/Continuation.unpin",
    "jdk/internal/vm/ContinuationSupport.SUPPORTED",
    // What each run takes over from the snapshot.
    "java/lang/Module.EVERYONE_MODULE",
    "java/util/ImmutableCollections.*",
    "jdk/internal/misc/CDS.initializeFromArchive",
    // Objects without state, through which packages call each other.
    "jdk/internal/access/SharedSecrets.javaLangAccess",
    "jdk/internal/loader/BootLoader.JLA",
    // Each property that is looked up here is noted by name.
    "java/lang/System.props",
    // These only age a cache, tell that the library has started, and turn on a log of HotSpot's.
    "java/lang/ref/SoftReference.clock",
    "jdk/internal/misc/VM.initLevel",
    "jdk/internal/misc/CDS.configStatus",
};

constexpr std::string_view kBorrowers[] = {
    "java/lang/ClassLoader",
    "java/lang/Module",
    "java/lang/System",
    "java/util/ImmutableCollections",
    "java/util/ResourceBundle$ResourceBundleControlProviderHolder",
    "jdk/internal/access/SharedSecrets",
    "jdk/internal/loader/BuiltinClassLoader",
    "jdk/internal/loader/ClassLoaders",
    "jdk/internal/module/Builder",
    "jdk/internal/module/ModuleLoaderMap",
    "jdk/internal/reflect/Reflection",
};

// The library loads these classes before an agent only when it archives its modules.
constexpr std::string_view kLoadedByArchiving[] = {"java/util/stream/MatchOps",
                                                   "java/util/stream/ReferencePipeline$7*"};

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

bool matches(std::string_view name, std::string_view pattern) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                : name == pattern;
}

bool is_among(const Class& type, std::span<const std::string_view> patterns) {
  const std::string_view name = type.name->text();
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return matches(name, pattern) || name.substr(0, name.find('$')) == pattern;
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

bool is_on_allow_list(const Class& type) {
  return !type.is_hidden && is_among(type, kListed) && !is_among(type, kNotListed);
}

bool is_listed(const Class& type) { return is_on_allow_list(type) && can_stay_initialized(type); }

bool is_same_in_every_run(std::string_view member) {
  return std::ranges::any_of(kInvariants,
                             [&](std::string_view pattern) { return matches(member, pattern); });
}

bool can_stay_initialized(const Class& type) {
  if (type.linkage == nullptr) return true;
  if (!type.is_initialized() || &module_of(type) != &linker::java_base()) return false;
  return (type.is_hidden || has_nothing_to_initialize(type) || is_on_allow_list(type)) &&
         supertypes_can_stay(type);
}

bool is_archive_field(const Field& field) { return find_archive_field(field) != nullptr; }

bool is_module_field(const Field& field) {
  const ArchiveField* found = find_archive_field(field);
  return found != nullptr && found->needs_default_modules;
}

bool borrows_its_objects(const Class& type) { return is_among(type, kBorrowers); }

bool is_left_for_agents(const Class& type) {
  return !options().agents.empty() && is_among(type, kLoadedByArchiving);
}

bool is_setup_method(const Method& method) {
  return method.name->text() == "runtimeSetup" && method.descriptor->text() == "()V";
}

}  // namespace bromo::cache
