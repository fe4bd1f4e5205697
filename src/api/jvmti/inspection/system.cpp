// The VM as a whole: its version, properties, class paths and logging.

#include <map>

#include "api/jvmti/core/call.h"
#include "base/log/log.h"
#include "base/options/options.h"
#include "base/os/machine.h"
#include "heap/access.h"
#include "linker/classes/members.h"
#include "linker/loaders/boot_path.h"
#include "linker/loaders/loaders.h"
#include "linker/tables/strings.h"
#include "threads/java_call.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

#define BROMO_NAMED(name) {JVMTI_ERROR_##name, "JVMTI_ERROR_" #name}
constexpr std::pair<jvmtiError, const char*> kErrorNames[] = {
    BROMO_NAMED(NONE),
    BROMO_NAMED(INVALID_THREAD),
    BROMO_NAMED(INVALID_THREAD_GROUP),
    BROMO_NAMED(INVALID_PRIORITY),
    BROMO_NAMED(THREAD_NOT_SUSPENDED),
    BROMO_NAMED(THREAD_SUSPENDED),
    BROMO_NAMED(THREAD_NOT_ALIVE),
    BROMO_NAMED(INVALID_OBJECT),
    BROMO_NAMED(INVALID_CLASS),
    BROMO_NAMED(CLASS_NOT_PREPARED),
    BROMO_NAMED(INVALID_METHODID),
    BROMO_NAMED(INVALID_LOCATION),
    BROMO_NAMED(INVALID_FIELDID),
    BROMO_NAMED(INVALID_MODULE),
    BROMO_NAMED(NO_MORE_FRAMES),
    BROMO_NAMED(OPAQUE_FRAME),
    BROMO_NAMED(TYPE_MISMATCH),
    BROMO_NAMED(INVALID_SLOT),
    BROMO_NAMED(DUPLICATE),
    BROMO_NAMED(NOT_FOUND),
    BROMO_NAMED(INVALID_MONITOR),
    BROMO_NAMED(NOT_MONITOR_OWNER),
    BROMO_NAMED(INTERRUPT),
    BROMO_NAMED(INVALID_CLASS_FORMAT),
    BROMO_NAMED(CIRCULAR_CLASS_DEFINITION),
    BROMO_NAMED(FAILS_VERIFICATION),
    BROMO_NAMED(UNSUPPORTED_REDEFINITION_METHOD_ADDED),
    BROMO_NAMED(UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED),
    BROMO_NAMED(INVALID_TYPESTATE),
    BROMO_NAMED(UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED),
    BROMO_NAMED(UNSUPPORTED_REDEFINITION_METHOD_DELETED),
    BROMO_NAMED(UNSUPPORTED_VERSION),
    BROMO_NAMED(NAMES_DONT_MATCH),
    BROMO_NAMED(UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED),
    BROMO_NAMED(UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED),
    BROMO_NAMED(UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED),
    BROMO_NAMED(UNSUPPORTED_OPERATION),
    BROMO_NAMED(UNMODIFIABLE_CLASS),
    BROMO_NAMED(UNMODIFIABLE_MODULE),
    BROMO_NAMED(NOT_AVAILABLE),
    BROMO_NAMED(MUST_POSSESS_CAPABILITY),
    BROMO_NAMED(NULL_POINTER),
    BROMO_NAMED(ABSENT_INFORMATION),
    BROMO_NAMED(INVALID_EVENT_TYPE),
    BROMO_NAMED(ILLEGAL_ARGUMENT),
    BROMO_NAMED(NATIVE_METHOD),
    BROMO_NAMED(CLASS_LOADER_UNSUPPORTED),
    BROMO_NAMED(OUT_OF_MEMORY),
    BROMO_NAMED(ACCESS_DENIED),
    BROMO_NAMED(WRONG_PHASE),
    BROMO_NAMED(INTERNAL),
    BROMO_NAMED(UNATTACHED_THREAD),
    BROMO_NAMED(INVALID_ENVIRONMENT)};
#undef BROMO_NAMED

jvmtiError get_error_name(Environment& /*env*/, jint error, char*& name) {
  for (const auto& [known, text] : kErrorNames) {
    if (known != static_cast<jvmtiError>(error)) continue;
    name = copy_text(text);
    return JVMTI_ERROR_NONE;
  }
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

jvmtiError get_version(Environment& /*env*/, jint& version) {
  version = JVMTI_VERSION;
  return JVMTI_ERROR_NONE;
}

jvmtiError get_location_format(Environment& /*env*/, jvmtiJlocationFormat& format) {
  format = JVMTI_JLOCATION_JVMBCI;
  return JVMTI_ERROR_NONE;
}

jvmtiError get_processor_count(Environment& /*env*/, jint& count) {
  count = static_cast<jint>(available_processors(options()));
  return JVMTI_ERROR_NONE;
}

// Bromo has nothing to say about "other" things.
jvmtiError set_verbose(Environment& /*env*/, jint flag, jboolean is_on) {
  const auto set = is_on != JNI_FALSE ? enable_log : disable_log;
  switch (flag) {
    case JVMTI_VERBOSE_GC: set(LogTag::kGc); break;
    case JVMTI_VERBOSE_CLASS:
      set(LogTag::kClassLoad);
      set(LogTag::kClassUnload);
      break;
    case JVMTI_VERBOSE_JNI: set(LogTag::kJniResolve); break;
    case JVMTI_VERBOSE_OTHER: break;
    default: return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  return JVMTI_ERROR_NONE;
}

// --- Properties: the VM's and the command line's, not those that the program sets

std::map<std::string_view, std::string_view> properties() {
  std::map<std::string_view, std::string_view> table;
  for (const auto& [key, value] : options().properties) table[key] = value;
  return table;
}

jvmtiError get_property_names(Environment& /*env*/, jint& count, char**& names) {
  std::vector<char*> copies;
  for (const auto& [key, value] : properties()) copies.push_back(copy_text(key));
  give_array(copies, count, names);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_property(Environment& /*env*/, std::string_view name, char*& value) {
  auto table = properties();
  if (!table.contains(name)) return JVMTI_ERROR_NOT_AVAILABLE;
  value = copy_text(table[name]);
  return JVMTI_ERROR_NONE;
}

jvmtiError set_property(Environment& /*env*/, std::string_view name, const char* value) {
  if (!properties().contains(name) || name.starts_with("java.vm."))
    return JVMTI_ERROR_NOT_AVAILABLE;
  if (value != nullptr) mutable_options().properties.emplace_back(name, value);
  return JVMTI_ERROR_NONE;
}

// --- Class paths. Once the VM runs, only jars can be added.

void append_to_property(std::string_view name, std::string_view path) {
  const std::string_view old = properties()[name];
  mutable_options().properties.emplace_back(name,
                                            format("{}{}{}", old, old.empty() ? "" : ":", path));
}

jvmtiError add_to_boot_path(Call& call, std::string_view path) {
  if (call.thread_if_any() == nullptr) {
    mutable_options().boot_append_path.emplace_back(path);
    append_to_property("jdk.boot.class.path.append", path);
    return JVMTI_ERROR_NONE;
  }
  if (!linker::is_jar(path)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const WorldStop stop{call.thread(), "boot path"};
  linker::append_to_boot_path(path);
  return JVMTI_ERROR_NONE;
}

jvmtiError add_to_class_path(Call& call, std::string_view path) {
  if (call.thread_if_any() == nullptr) {
    append_to_property("java.class.path", path);
    return JVMTI_ERROR_NONE;
  }
  if (!linker::is_jar(path)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Thread& thread = call.thread();
  const Handle loader = thread.handle(linker::loader_object(linker::system_loader()));
  const Method* append = linker::find_method(
      heap::type_of(loader), "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");
  if (append == nullptr || append->is_static()) return JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED;
  const auto text = linker::new_string(thread, path);
  return text && call_java(thread, *append, {loader, *text}) ? JVMTI_ERROR_NONE
                                                             : JVMTI_ERROR_INTERNAL;
}

}  // namespace

void add_system_functions(FunctionTable& table) {
  using enum During;
  offer<get_error_name, kAnyPhase>(table.GetErrorName);
  offer<get_version, kAnyPhase>(table.GetVersionNumber);
  offer<get_location_format, kAnyPhase>(table.GetJLocationFormat);
  offer<get_processor_count, kAnyPhase>(table.GetAvailableProcessors);
  offer<set_verbose, kAnyPhase>(table.SetVerboseFlag);
  offer<get_property_names, kOnLoadOrLive>(table.GetSystemProperties);
  offer<get_property, kOnLoadOrLive>(table.GetSystemProperty);
  offer<set_property, kOnLoad>(table.SetSystemProperty);
  offer<add_to_boot_path, kOnLoadOrLive>(table.AddToBootstrapClassLoaderSearch);
  offer<add_to_class_path, kOnLoadOrLive>(table.AddToSystemClassLoaderSearch);
}

}  // namespace bromo::jvmti
