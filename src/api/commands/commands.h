// The diagnostic commands, which `jcmd` and the DiagnosticCommand MBean run.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "threads/thread.h"

namespace bromo::commands {

struct Parameter {
  enum class Type : uint8_t { kBoolean, kNumber, kText };
  // An option is written `name=value`, and a boolean one also by its name alone.
  enum class Form : uint8_t { kOption, kOptionalArgument, kArgument };

  const char* type_name() const;

  const char* name;
  const char* description;
  Type type = Type::kText;
  Form form = Form::kOption;
  const char* default_value = nullptr;
};

constexpr Parameter switch_parameter(const char* name, const char* description) {
  return {name, description, Parameter::Type::kBoolean, Parameter::Form::kOption, "false"};
}
constexpr Parameter argument(const char* name, const char* description,
                             Parameter::Form form = Parameter::Form::kArgument) {
  return {name, description, Parameter::Type::kText, form};
}

// The values of a command's parameters, checked against their types.
class Arguments {
 public:
  static Throws<Arguments> parse(Thread& thread, std::span<const Parameter> parameters,
                                 std::span<const std::string> words);

  bool has(std::string_view name) const { return value(name).has_value(); }
  std::string text(std::string_view name) const { return value(name).value_or(""); }
  bool is_set(std::string_view name) const { return value(name) == "true"; }
  int64_t number(std::string_view name) const;

 private:
  const std::optional<std::string>& value(std::string_view name) const;

  std::span<const Parameter> parameters_;
  std::vector<std::optional<std::string>> values_;
};

struct Command {
  // One that dumps the heap or starts an agent is not offered to whoever can reach the MBean.
  enum class Reach : uint8_t { kRemote, kLocal };

  const char* name;
  const char* description;
  const char* impact;
  // It fails by throwing, most often an IllegalArgumentException.
  Throws<std::string> (*run)(Thread& thread, const Arguments& arguments) = nullptr;
  std::span<const Parameter> parameters = {};
  Reach reach = Reach::kRemote;
  // In place of `run` and of the usual help, for a command that the class library parses.
  Throws<std::string> (*run_unparsed)(Thread& thread, std::string_view arguments) = nullptr;
  Throws<std::string> (*explain)(Thread& thread) = nullptr;
};

// Later folders own the commands, and vm/connect_layers.cpp lists their tables here.
using Table = std::span<const Command> (*)();
inline std::span<const Table> tables;

// By name.
std::vector<const Command*> commands_within(Command::Reach reach);
const Command* find_command(std::string_view name, Command::Reach reach);

// The first word names the command.
Throws<std::string> run_command(Thread& thread, std::span<const std::string> words,
                                Command::Reach reach);
// Each line is a command.
Throws<std::string> run_commands(Thread& thread, std::string_view lines, Command::Reach reach);

}  // namespace bromo::commands
