// What the library asks about the process: clocks, properties, memory, features and assertions.
#include <algorithm>

#include "api/entry.h"
#include "api/jvmti/agents.h"
#include "api/launch.h"
#include "base/options/options.h"
#include "base/os/machine.h"
#include "base/os/os.h"
#include "classfile/modified_utf8.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "heap/heap.h"
#include "layout/frames/frame_walker.h"
#include "layout/metadata/loader.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"
#include "runtime/objects/native_lookup.h"
#include "runtime/objects/object_builder.h"
#include "threads/recorder_hooks.h"

namespace bromo::api {
namespace {

using linker::BootClass;
using linker::BootField;

constinit BootClass properties_class{"java/util/Properties"};
linker::BootMethod set_property{properties_class, "setProperty",
                                "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;"};

constinit BootClass directives_class{"java/lang/AssertionStatusDirectives"};
BootField classes_field{directives_class, "classes"};
BootField class_enabled_field{directives_class, "classEnabled"};
BootField packages_field{directives_class, "packages"};
BootField package_enabled_field{directives_class, "packageEnabled"};
BootField default_field{directives_class, "deflt"};

bool package_covers(const std::string& package, std::string_view class_name) {
  if (package.empty()) return class_name.find('.') == std::string_view::npos;
  return class_name.starts_with(package + '.');
}

// The last directive for the class decides; else the last one for its closest package.
bool assertions_enabled(const Class& type) {
  const std::string name = type.external_name();
  const AssertionDirective* best = nullptr;
  for (const AssertionDirective& directive : options().assertion_directives) {
    if (directive.is_package ? package_covers(directive.name, name) : directive.name == name) {
      if (best == nullptr || directive.name.size() >= best->name.size()) best = &directive;
    }
  }
  if (best != nullptr) return best->enabled;
  return type.loader->is_boot() ? options().system_assertions : options().user_assertions;
}

void add_directives(Thread& thread, runtime::ObjectBuilder& builder, bool of_packages,
                    BootField& names_field, BootField& enabled_field) {
  std::vector<std::string_view> names;
  std::vector<uint8_t> enabled;
  for (const AssertionDirective& directive : options().assertion_directives) {
    if (directive.is_package != of_packages) continue;
    names.push_back(directive.name);
    enabled.push_back(directive.enabled);
  }
  builder.make(names_field, [&] { return runtime::new_string_array(thread, names); });
  builder.make(enabled_field, [&] {
    const auto flags =
        heap::allocate_array(thread, linker::primitive_array_class(ValueKind::kBoolean),
                             static_cast<jint>(names.size()));
    if (flags) std::copy(enabled.begin(), enabled.end(), heap::elements<uint8_t>(*flags).begin());
    return flags;
  });
}

// The command line is in the platform's encoding, which only libjava knows. It has learnt that by
// the time the library asks for any of this text.
Throws<Handle> new_platform_string(Thread& thread, const std::string& text) {
  if (classfile::is_ascii(text)) return linker::new_string(thread, text);
  using Decoder = jstring (*)(JNIEnv*, const char*);
  static const auto decode =
      reinterpret_cast<Decoder>(runtime::find_in_libjava("JNU_NewStringPlatform"));
  jstring string = nullptr;
  {
    const BlockedScope native{thread, ThreadState::kNative};
    string = decode(env_of(thread), text.c_str());
  }
  if (thread.has_exception()) return thread.thrown();
  return handle_of(string);
}

Throws<Handle> new_platform_strings(Thread& thread, const std::vector<std::string>& texts) {
  const auto length = static_cast<jint>(texts.size());
  return runtime::build_array(
      thread, heap::allocate_array(thread, *linker::well_known.string_array, length),
      [&](uint32_t i) { return new_platform_string(thread, texts[i]); });
}

Throws<void> put(Thread& thread, Handle properties, const char* key, const std::string& value) {
  const auto pair = new_platform_strings(thread, {key, value});
  if (!pair) return pair.thrown();
  const auto done = set_property.call(thread, {properties, heap::load_element(thread, *pair, 0),
                                               heap::load_element(thread, *pair, 1)});
  if (!done) return done.thrown();
  return {};
}

// Whether the library is calling System.gc as its last try before OutOfMemoryError, for a direct
// buffer or a mapping.
bool is_out_of_buffer_memory(const Thread& thread) {
  ActivationWalker frames{thread};
  while (!frames.done() && frames.method().name->text() == "gc") frames.next();
  if (frames.done()) return false;
  const std::string_view caller = frames.method().holder->name->text();
  return caller == "java/nio/Bits" || caller == "sun/nio/ch/FileChannelImpl";
}

}  // namespace

// --- Clocks

BROMO_EXPORT jlong JVM_CurrentTimeMillis(JNIEnv* /*env*/, jclass /*system*/) {
  return os::wall_clock_nanos() / os::kNanosPerMilli;
}

BROMO_EXPORT jlong JVM_NanoTime(JNIEnv* /*env*/, jclass /*system*/) {
  return os::monotonic_nanos();
}

BROMO_EXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv* /*env*/, jclass /*vm*/, jlong epoch_second) {
  constexpr int64_t kFarthestSeconds = int64_t{1} << 32;
  const int64_t now = os::wall_clock_nanos();
  const int64_t seconds = now / os::kNanosPerSecond;
  if (epoch_second <= seconds - kFarthestSeconds || epoch_second >= seconds + kFarthestSeconds) {
    return -1;
  }
  return (seconds - epoch_second) * os::kNanosPerSecond + now % os::kNanosPerSecond;
}

// --- The command line

BROMO_EXPORT jobjectArray JVM_GetProperties(JNIEnv* env) {
  std::vector<std::string> texts;
  for (const auto& [key, value] : options().properties) texts.insert(texts.end(), {key, value});
  return enter(env, [&](Thread& thread) { return new_platform_strings(thread, texts); });
}

BROMO_EXPORT jobjectArray JVM_GetVmArguments(JNIEnv* env) {
  return enter(env,
               [](Thread& thread) { return new_platform_strings(thread, options().vm_arguments); });
}

BROMO_EXPORT jobject JVM_InitAgentProperties(JNIEnv* env, jobject properties) {
  const std::string command = startup_property("sun.java.command");
  const std::string arguments = joined_vm_arguments();
  return enter(env, [&](Thread& thread) {
    const Handle target = handle_of(properties);
    const bool is_filled = put(thread, target, "sun.java.command", command) &&
                           put(thread, target, "sun.jvm.args", arguments) &&
                           put(thread, target, "sun.jvm.flags", "");
    return is_filled ? target : Handle{};
  });
}

BROMO_EXPORT jstring JVM_GetTemporaryDirectory(JNIEnv* env) { return env->NewStringUTF("/tmp"); }

BROMO_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv* env, jclass /*unused*/, jclass type) {
  return enter(env, [&](Thread&) { return assertions_enabled(class_of(type)); });
}

BROMO_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv* env, jclass /*unused*/) {
  return enter(env, [](Thread& thread) {
    runtime::ObjectBuilder builder{thread, directives_class};
    add_directives(thread, builder, false, classes_field, class_enabled_field);
    add_directives(thread, builder, true, packages_field, package_enabled_field);
    return builder.set<bool>(default_field, options().user_assertions).finish();
  });
}

// --- Resources

BROMO_EXPORT void JVM_GC() {
  enter(env_of(*Thread::current()), [](Thread& thread) {
    if (options().explicit_gc) {
      const auto collect = options().explicit_gc_is_concurrent ? heap::collect_old : heap::collect;
      const int64_t start = recorder_clock();
      collect(thread, heap::Cause::kExplicit);
      notify_recorder(recorder_hooks.explicit_collection_ended, thread,
                      options().explicit_gc_is_concurrent, start);
    } else if (is_out_of_buffer_memory(thread)) {
      heap::collect_old(thread, heap::Cause::kExternalResources);
    }
  });
}

BROMO_EXPORT jlong JVM_TotalMemory() { return static_cast<jlong>(heap::usage().committed); }
BROMO_EXPORT jlong JVM_MaxMemory() { return static_cast<jlong>(heap::usage().max); }

BROMO_EXPORT jlong JVM_FreeMemory() {
  const heap::Usage usage = heap::usage();
  return static_cast<jlong>(usage.committed - usage.used);
}

BROMO_EXPORT jlong JVM_MaxObjectInspectionAge() {
  const int64_t last = heap::last_collection(heap::Collector::kFull).end_nanos;
  return (os::monotonic_nanos() - last) / os::kNanosPerMilli;
}

BROMO_EXPORT jint JVM_ActiveProcessorCount() {
  return static_cast<jint>(available_processors(options()));
}

// --- Features

BROMO_EXPORT jboolean JVM_IsPreviewEnabled() { return options().enable_preview; }
BROMO_EXPORT jboolean JVM_IsUseContainerSupport() { return options().use_container_support; }
BROMO_EXPORT jboolean JVM_IsContainerized() { return options().is_containerized; }
BROMO_EXPORT jboolean JVM_IsStaticallyLinked() { return JNI_FALSE; }
BROMO_EXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad() {
  return jvmti::warns_of_dynamic_agents();
}

}  // namespace bromo::api
