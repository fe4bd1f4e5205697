// Heap dumps for HotSpotDiagnosticMXBean, and the commands of the DiagnosticCommand MBean.
#include "api/commands/commands.h"
#include "api/diagnostics/inspection.h"
#include "api/management/functions.h"
#include "base/printable.h"
#include "heap/access.h"
#include "linker/tables/strings.h"
#include "runtime/objects/object_builder.h"

namespace bromo::management {
namespace {

using commands::Command;
using commands::Parameter;

constexpr Command::Reach kRemote = Command::Reach::kRemote;

struct CommandInfo {
  const char* name;
  const char* description;
  const char* impact;
  const char* unused[3];
  jint parameter_count;
  bool is_enabled;
};
static_assert(sizeof(CommandInfo) == 56);

struct ParameterInfo {
  const char* name;
  const char* description;
  const char* type;
  const char* default_value;
  bool is_mandatory;
  bool is_option;
  bool is_repeatable;
  jint position;  // -1 for an option.
};
static_assert(sizeof(ParameterInfo) == 40);

Throws<std::string> text_of(Thread& thread, Handle string) {
  if (string.is_null()) return thread.raise(Error::kNullPointer);
  return to_standard_utf8(linker::string_to_utf8(string.peek()));
}

Throws<const Command*> command_named(Thread& thread, Handle name) {
  const auto text = text_of(thread, name);
  if (!text) return text.thrown();
  if (const Command* command = commands::find_command(*text, kRemote)) return command;
  return thread.raise(Error::kIllegalArgument, "Unknown diagnostic command '{}'", *text);
}

jint dump_heap(JNIEnv* env, jstring file, jboolean only_live) {
  return enter(env, [&](Thread& thread) -> Throws<jint> {
    const auto path = text_of(thread, handle_of(file));
    if (!path) return path.thrown();
    const diagnostics::DumpResult result = diagnostics::dump_heap(
        thread, {*path, only_live ? diagnostics::Objects::kReachable : diagnostics::Objects::kAll});
    if (!result.succeeded) return thread.raise(Error::kIo, "{}", result.message);
    return 0;
  });
}

jobjectArray get_command_names(JNIEnv* env) {
  std::vector<std::string_view> names;
  for (const Command* command : commands::commands_within(kRemote))
    names.emplace_back(command->name);
  return enter(env, [&](Thread& thread) { return runtime::new_string_array(thread, names); });
}

void get_command_info(JNIEnv* env, jobjectArray names, CommandInfo* infos) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    const Handle array = handle_of(names);
    for (int32_t i = 0; i < array.peek().array_length(); ++i) {
      const auto command = command_named(thread, heap::load_element(thread, array.peek(), i));
      if (!command) return command.thrown();
      infos[i] = {command->name,
                  command->description,
                  command->impact,
                  {},
                  static_cast<jint>(command->parameters.size()),
                  true};
    }
    return {};
  });
}

void get_parameter_info(JNIEnv* env, jstring name, ParameterInfo* infos, jint capacity) {
  enter(env, [&](Thread& thread) -> Throws<void> {
    const auto command = command_named(thread, handle_of(name));
    if (!command) return command.thrown();
    jint position = 0;
    for (jint i = 0; i < capacity && i < std::ssize(command->parameters); ++i) {
      const Parameter& parameter = command->parameters[i];
      const bool is_option = parameter.form == Parameter::Form::kOption;
      infos[i] = {parameter.name,
                  parameter.description,
                  parameter.type_name(),
                  parameter.default_value,
                  parameter.form == Parameter::Form::kArgument,
                  is_option,
                  false,
                  is_option ? -1 : position++};
    }
    return {};
  });
}

jstring execute_command(JNIEnv* env, jstring line) {
  return enter(env, [&](Thread& thread) -> Throws<Handle> {
    const auto text = text_of(thread, handle_of(line));
    if (!text) return text.thrown();
    if (text->find('\n') != std::string::npos) {
      return thread.raise(Error::kIllegalArgument,
                          "An operation runs one command, so its arguments must be on one line");
    }
    const auto output = commands::run_commands(thread, *text, kRemote);
    if (!output) return output.thrown();
    return linker::new_string(thread, *output);
  });
}

}  // namespace

void add_diagnostic_functions(FunctionTable& table) {
  table.set(Slot::kDumpHeap, dump_heap);
  table.set(Slot::kGetDiagnosticCommands, get_command_names);
  table.set(Slot::kGetDiagnosticCommandInfo, get_command_info);
  table.set(Slot::kGetDiagnosticCommandArgumentsInfo, get_parameter_info);
  table.set(Slot::kExecuteDiagnosticCommand, execute_command);
  // The set of commands never changes, so there is nothing to notify anyone of.
  table.set(Slot::kSetDiagnosticFrameworkNotificationEnabled, +[](JNIEnv*) {});
}

}  // namespace bromo::management
