// The VM's identity, flags and agents, its stops of the world, and its use of files.
#include <unistd.h>

#include <map>

#include "api/jfr/events/collections.h"
#include "api/jfr/events/hook_events.h"
#include "api/jfr/events/periodic.h"
#include "api/jvmti/agents.h"
#include "api/launch.h"
#include "base/options/flags.h"
#include "runtime/threads/java_threads.h"

namespace bromo::jfr {
namespace {

const char* name_of(FlagOrigin origin) {
  switch (origin) {
    case FlagOrigin::kDefault: return "Default";
    case FlagOrigin::kCommandLine: return "Command line";
    case FlagOrigin::kEnvironment: return "Environment variable";
    case FlagOrigin::kFile: return "Config file";
    case FlagOrigin::kErgonomic: return "Ergonomic";
    case FlagOrigin::kManagement: return "Management";
    case FlagOrigin::kAttach: return "Attach on demand";
  }
  BROMO_UNREACHABLE();
}

Value value_of(const FlagValue& value) {
  return std::visit([](const auto& held) { return Value{held}; }, value);
}

struct FlagEvents {
  Type state;
  Type change;
};

// Tools look for each flag among those of its type on HotSpot.
FlagEvents events_for(const Flag& flag, const FlagValue& value) {
  if (std::holds_alternative<bool>(value)) return {Type::kBooleanFlag, Type::kBooleanFlagChanged};
  if (std::holds_alternative<double>(value)) return {Type::kDoubleFlag, Type::kDoubleFlagChanged};
  if (std::holds_alternative<std::string>(value))
    return {Type::kStringFlag, Type::kStringFlagChanged};
  if (flag.type == "int") return {Type::kIntFlag, Type::kIntFlagChanged};
  if (flag.type == "uint") return {Type::kUnsignedIntFlag, Type::kUnsignedIntFlagChanged};
  if (flag.type == "size_t" || flag.type.starts_with("uint"))
    return {Type::kUnsignedLongFlag, Type::kUnsignedLongFlagChanged};
  return {Type::kLongFlag, Type::kLongFlagChanged};
}

// HotSpot's default for a flag that says nothing about Bromo would only mislead.
template <Type kType>
void emit_flags(Thread& /*thread*/, Interval now) {
  for (const Flag& flag : all_flags()) {
    const FlagOrigin origin = flag_origin(flag);
    if (flag.get == nullptr && origin == FlagOrigin::kDefault) continue;
    const FlagValue value = flag_value(flag);
    if (events_for(flag, value).state == kType)
      emit(kType, now,
           {{"name", flag.name}, {"value", value_of(value)}, {"origin", name_of(origin)}});
  }
}

void on_flag_change(const Flag& flag, const FlagValue& old_value) {
  emit(events_for(flag, old_value).change, Interval::now(),
       {{"name", flag.name},
        {"oldValue", value_of(old_value)},
        {"newValue", value_of(flag_value(flag))},
        {"origin", name_of(flag_origin(flag))}});
}

void emit_identity(Thread& /*thread*/, Interval now) {
  using api::startup_property;
  const std::string name = startup_property("java.vm.name");
  emit(Type::kJVMInformation, now,
       {{"jvmName", name},
        {"jvmVersion", format("{0} ({1}) for linux-" BROMO_OS_ARCH " JRE ({1})", name,
                              startup_property("java.vm.version"))},
        {"jvmArguments", api::joined_vm_arguments()},
        {"jvmFlags", api::flags_from_files.empty() ? Value{} : api::flags_from_files},
        {"javaArguments", startup_property("sun.java.command")},
        {"jvmStartTime", (os::wall_clock_nanos() - ticks_now()) / os::kNanosPerMilli},
        {"pid", getpid()}});
}

void emit_properties(Thread& /*thread*/, Interval now) {
  std::map<std::string_view, std::string_view> latest;
  for (const auto& [key, value] : options().properties) latest[key] = value;
  for (const auto& [key, value] : latest)
    emit(Type::kInitialSystemProperty, now, {{"key", key}, {"value", value}});
}

// A Java agent is the library `instrument`, with "JAR=OPTIONS".
template <Type kType>
void emit_agents(Thread& /*thread*/, Interval now) {
  for (const jvmti::LoadedAgent& agent : jvmti::loaded_agents()) {
    const bool is_java = !agent.option.is_path && agent.option.library == "instrument";
    if (is_java != (kType == Type::kJavaAgent)) continue;
    const std::string text = agent.option.arguments.value_or("");
    const size_t equals = is_java ? text.find('=') : std::string::npos;
    const Interval start = Interval::between(agent.start_nanos, agent.end_nanos);
    const NamedValue is_dynamic{"dynamic", agent.is_dynamic};
    const NamedValue time{"initializationTime", start.start};
    const NamedValue duration{"initializationDuration", start.duration()};
    if (is_java) {
      const std::string_view whole = text;
      emit(kType, now,
           {{"name", whole.substr(0, equals)},
            {"options", equals == std::string::npos ? Value{} : whole.substr(equals + 1)},
            is_dynamic,
            time,
            duration});
    } else {
      emit(kType, now,
           {{"name", agent.option.library},
            {"options", agent.option.arguments ? text : Value{}},
            {"path", agent.path},
            is_dynamic,
            time,
            duration});
    }
  }
}

void on_world_stop(Thread& thread, const char* reason, int64_t start, int64_t stopped,
                   int64_t end) {
  static constinit uint64_t last_id = 0;  // The caller still holds the list of threads.
  const uint64_t id = ++last_id;
  if (std::string_view{reason} == "collection") note_pause(Interval::between(start, end));
  if (is_wanted(Type::kSafepointBegin, stopped - start)) {
    emit(thread, Type::kSafepointBegin, Interval::between(start, stopped),
         {{"safepointId", id}, {"totalThreadCount", runtime::thread_counts().live}});
  }
  emit(thread, Type::kExecuteVMOperation, Interval::between(stopped, end),
       {{"operation", reason},
        {"safepoint", true},
        {"blocking", true},
        {"caller", JavaThread{thread.current_thread}},
        {"safepointId", id}});
  emit(thread, Type::kSafepointEnd, Interval::since(end), {{"safepointId", id}});
}

void on_library(Thread& thread, const LibraryUse& use, int64_t start) {
  emit(thread, use.is_load ? Type::kNativeLibraryLoad : Type::kNativeLibraryUnload,
       Interval::since(start),
       {{"name", use.path}, {"success", use.error == nullptr}, {"errorMessage", use.error}});
}

void on_heap_dump(Thread& thread, const HeapDumpReport& dump, int64_t start) {
  emit(thread, Type::kHeapDump, Interval::since(start),
       {{"destination", dump.path},
        {"size", dump.bytes},
        {"onOutOfMemoryError", dump.is_for_out_of_memory},
        {"overwrite", dump.overwrites},
        {"compression", dump.gzip_level == 0 ? -1 : dump.gzip_level}});
}

constexpr PeriodicEvent kEvents[] = {
    {Type::kBooleanFlag, emit_flags<Type::kBooleanFlag>},
    {Type::kDoubleFlag, emit_flags<Type::kDoubleFlag>},
    {Type::kIntFlag, emit_flags<Type::kIntFlag>},
    {Type::kUnsignedIntFlag, emit_flags<Type::kUnsignedIntFlag>},
    {Type::kUnsignedLongFlag, emit_flags<Type::kUnsignedLongFlag>},
    {Type::kLongFlag, emit_flags<Type::kLongFlag>},
    {Type::kStringFlag, emit_flags<Type::kStringFlag>},
    {Type::kInitialSystemProperty, emit_properties},
    {Type::kJVMInformation, emit_identity},
    {Type::kJavaAgent, emit_agents<Type::kJavaAgent>},
    {Type::kNativeAgent, emit_agents<Type::kNativeAgent>},
};

}  // namespace

void connect_vm_events(RecorderHooks& hooks) {
  hooks.world_was_stopped = on_world_stop;
  hooks.library_used = on_library;
  hooks.flag_changed = on_flag_change;
  hooks.heap_dumped = on_heap_dump;
}

PeriodicEvents vm_periodic_events() { return kEvents; }

}  // namespace bromo::jfr
