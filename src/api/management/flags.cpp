// HotSpotDiagnosticMXBean's options. Libraries size their objects and buffers by HotSpot's names,
// so each of those says what is true of Bromo. None can change while the VM runs.
#include <charconv>

#include "api/management/functions.h"
#include "base/options.h"
#include "heap/heap.h"
#include "linker/strings.h"
#include "runtime/object_builder.h"

namespace bromo::management {
namespace {

enum class FlagType : jint { kBoolean = 1, kString, kLong };
enum class FlagOrigin : jint { kDefault = 1, kCommandLine };

struct FlagValue {
  jstring name;
  jvalue value;
  FlagType type;
  FlagOrigin origin;
  bool is_writable : 1;
  bool is_external : 1;
  void* unused[2];
};
static_assert(sizeof(FlagValue) == 48);

struct Flag {
  std::string_view name;
  FlagType type;
  jlong (*read)();
  std::string_view short_option = "";  // Another way to set it.
};

template <auto kValue>
jlong constant() {
  return kValue;
}

template <auto kField>
jlong option() {
  return static_cast<jlong>(options().*kField);
}

jlong max_direct_memory() {
  jlong bytes = 0;
  for (const auto& [key, value] : options().properties) {
    if (key != "sun.nio.MaxDirectMemorySize") continue;
    std::from_chars(value.data(), value.data() + value.size(), bytes);
  }
  return bytes;
}

using enum FlagType;

constexpr Flag kFlags[] = {
    {"ActiveProcessorCount", kLong, option<&Options::processor_count>},
    {"BackgroundCompilation", kBoolean, option<&Options::background_compilation>},
    {"CompactStrings", kBoolean, constant<true>},
    {"CrashOnOutOfMemoryError", kBoolean, option<&Options::crash_on_out_of_memory>},
    {"DisableExplicitGC", kBoolean, []() -> jlong { return !options().explicit_gc; }},
    {"ExitOnOutOfMemoryError", kBoolean, option<&Options::exit_on_out_of_memory>},
    {"HeapDumpOnOutOfMemoryError", kBoolean, constant<false>},
    {"InitialHeapSize", kLong, option<&Options::initial_heap_bytes>, "-Xms"},
    {"MaxDirectMemorySize", kLong, max_direct_memory},
    {"MaxHeapSize", kLong, [] { return static_cast<jlong>(heap::usage().max); }, "-Xmx"},
    {"MaxJavaStackTraceDepth", kLong, option<&Options::max_stack_trace_depth>},
    {"MaxMetaspaceSize", kLong, constant<kMetadataSpaceBytes + kClassSpaceBytes>},
    {"ObjectAlignmentInBytes", kLong, constant<kObjectAlignment>},
    {"OmitStackTraceInFastThrow", kBoolean, constant<false>},
    {"ReservedCodeCacheSize", kLong, constant<kCodeSpaceBytes>},
    {"ThreadStackSize", kLong,
     [] { return static_cast<jlong>(options().thread_stack_bytes / kKiB); }, "-Xss"},
    {"UseCompactObjectHeaders", kBoolean, constant<true>},
    {"UseCompressedClassPointers", kBoolean, constant<true>},
    {"UseCompressedOops", kBoolean, constant<true>},
    {"UseContainerSupport", kBoolean, option<&Options::use_container_support>},
    {"UseG1GC", kBoolean, constant<false>},
    {"UseParallelGC", kBoolean, constant<false>},
    {"UseSerialGC", kBoolean, constant<false>},
    {"UseShenandoahGC", kBoolean, constant<false>},
    {"UseZGC", kBoolean, constant<false>},
};

FlagOrigin origin_of(const Flag& flag) {
  for (const std::string& argument : options().vm_arguments) {
    if ((!flag.short_option.empty() && argument.starts_with(flag.short_option)) ||
        argument.starts_with(format("-XX:{}=", flag.name)) ||
        argument == format("-XX:{}{}", flag.read() != 0 ? '+' : '-', flag.name)) {
      return FlagOrigin::kCommandLine;
    }
  }
  return FlagOrigin::kDefault;
}

FlagValue value_of(JNIEnv* env, const Flag& flag) {
  const jvalue value =
      flag.type == kBoolean ? jvalue{.z = flag.read() != 0} : jvalue{.j = flag.read()};
  return {enter(env, [&](Thread& thread) { return linker::new_string(thread, flag.name); }), value,
          flag.type, origin_of(flag)};
}

const Flag* find_flag(JNIEnv* env, jobject name) {
  if (name == nullptr) return nullptr;
  const std::string text =
      enter(env, [&](Thread&) { return linker::string_to_utf8(api::ref_of(name)); });
  for (const Flag& flag : kFlags) {
    if (flag.name == text) return &flag;
  }
  return nullptr;
}

jobjectArray get_flag_names(JNIEnv* env) {
  std::vector<std::string_view> names;
  for (const Flag& flag : kFlags) names.push_back(flag.name);
  return enter(env, [&](Thread& thread) { return runtime::new_string_array(thread, names); });
}

// All flags, or those named; an unknown name leaves its place empty. Returns how many it found.
jint get_flags(JNIEnv* env, jobjectArray names, FlagValue* values, jint capacity) {
  const jint count = names == nullptr ? std::ssize(kFlags) : env->GetArrayLength(names);
  jint found = 0;
  for (jint i = 0; i < count && i < capacity && !env->ExceptionCheck(); ++i) {
    const Flag* flag =
        names == nullptr ? &kFlags[i] : find_flag(env, env->GetObjectArrayElement(names, i));
    values[i] = flag == nullptr ? FlagValue{} : value_of(env, *flag);
    if (flag != nullptr) ++found;
  }
  return found;
}

void set_flag(JNIEnv* env, jstring name, jvalue /*value*/) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    return thread.raise(Error::kIllegalArgument, "VM option {} cannot be changed",
                        linker::string_to_utf8(api::ref_of(name)));
  });
}

}  // namespace

size_t flag_count() { return std::size(kFlags); }

void add_flag_functions(FunctionTable& table) {
  table.set(Slot::kGetVmGlobalNames, get_flag_names);
  table.set(Slot::kGetVmGlobals, get_flags);
  table.set(Slot::kSetVmGlobal, set_flag);
}

}  // namespace bromo::management
