// The commands that say how the VM was started, and change its flags and its log.
#include "api/commands/java_text.h"
#include "api/diagnostics/tables.h"
#include "api/flag_changes.h"
#include "api/launch.h"
#include "base/log/log.h"
#include "base/log/log_decorators.h"
#include "base/options/flags.h"
#include "base/os/os.h"

namespace bromo::diagnostics {
namespace {

Throws<std::string> version(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return format("{} version {}\nJDK {}\n", api::startup_property("java.vm.name"),
                api::startup_property("java.vm.version"),
                api::startup_property("java.vm.specification.version"));
}

Throws<std::string> uptime(Thread& /*thread*/, const Arguments& arguments) {
  const int64_t millis = os::nanos_since_start() / os::kNanosPerMilli;
  return format("{}{}.{:03} s\n", arguments.is_set("-date") ? local_time() + ": " : "",
                millis / 1000, millis % 1000);
}

Throws<std::string> command_line(Thread& /*thread*/, const Arguments& /*arguments*/) {
  return format("VM Arguments:\njvm_args: {}\njava_command: {}\njava_class_path (initial): {}\n",
                api::joined_vm_arguments(), api::startup_property("sun.java.command"),
                api::startup_property("java.class.path"));
}

Throws<std::string> flags(Thread& /*thread*/, const Arguments& arguments) {
  return arguments.is_set("-all") ? describe_flags() : describe_chosen_flags() + '\n';
}

Throws<std::string> change_flag(Thread& thread, const Arguments& arguments) {
  const std::string name = arguments.text("flag");
  const Flag* flag = find_flag(name);
  if (flag == nullptr || !flag->is_writable) {
    return thread.raise(Error::kIllegalArgument, "flag '{}' {}", name,
                        flag == nullptr ? "does not exist" : "cannot be changed");
  }
  const auto value = parse_flag_value(*flag, arguments.text("value"));
  if (!value || !api::change_flag(*flag, *value, FlagOrigin::kAttach)) {
    return thread.raise(Error::kIllegalArgument, "'{}' is not a value of flag '{}'",
                        arguments.text("value"), name);
  }
  return std::string{};
}

Throws<std::string> properties(Thread& thread, const Arguments& /*arguments*/) {
  return commands::system_properties(thread);
}

Throws<std::string> change_log(Thread& thread, const Arguments& arguments) {
  const bool configures = arguments.has("output") || arguments.has("what") ||
                          arguments.has("decorators") || arguments.has("output_options");
  if (!configures && !arguments.is_set("disable") && !arguments.is_set("list") &&
      !arguments.is_set("rotate")) {
    return thread.raise(Error::kIllegalArgument,
                        "Say what to do, such as list or what=gc; 'help VM.log' explains.");
  }
  const auto apply = [&] {
    const BlockedScope blocked{thread};  // Opening a file may take long.
    if (arguments.is_set("disable")) turn_logs_off();
    if (arguments.is_set("rotate")) rotate_logs();
    if (!configures) return Status{};
    const bool clears_decorators =
        arguments.has("decorators") && arguments.text("decorators").empty();
    return configure_log(LogSettings{arguments.text("what"), arguments.text("output"),
                                     clears_decorators ? "none" : arguments.text("decorators"),
                                     arguments.text("output_options")});
  };
  if (const Status status = apply(); !status)
    return thread.raise(Error::kIllegalArgument, "{}", status.message());
  return arguments.is_set("list") ? describe_logs() : std::string{};
}

constexpr Parameter kFlagsParameters[] = {switch_parameter("-all", "Print every flag")};
constexpr Parameter kSetFlagParameters[] = {
    argument("flag", "Its name"),
    argument("value", "Its new value", Parameter::Form::kOptionalArgument)};
constexpr Parameter kUptimeParameters[] = {
    switch_parameter("-date", "Begin with the present time")};
constexpr Parameter kLogParameters[] = {
    {"output", "stdout, stderr, a file, or #N from the list"},
    {"what", "The tags and levels, as for -Xlog"},
    {"decorators", "What each line begins with"},
    {"output_options", "The filecount and filesize of a new file"},
    switch_parameter("disable", "Turn every output off"),
    switch_parameter("list", "Print the tags, and what goes to each output"),
    switch_parameter("rotate", "Start each file anew")};

constexpr Command kCommands[] = {
    {"VM.command_line", "Print the command line that started the VM.", "Low", command_line},
    {"VM.flags", "Print the flags that are not at their defaults.", "Low", flags, kFlagsParameters},
    {"VM.log", "Change, list or rotate the outputs of -Xlog.", "Low", change_log, kLogParameters},
    {"VM.set_flag", "Change a writable flag.", "Low", change_flag, kSetFlagParameters},
    {"VM.system_properties", "Print the system properties.", "Low", properties},
    {"VM.uptime", "Print how long the VM has run.", "Low", uptime, kUptimeParameters},
    {"VM.version", "Print the version of the VM.", "Low", version},
};

}  // namespace

std::span<const Command> vm_commands() { return kCommands; }

}  // namespace bromo::diagnostics
