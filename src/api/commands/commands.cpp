// Finds and runs a diagnostic command, and explains them all.
#include "api/commands/commands.h"

#include <algorithm>

#include "base/text.h"

namespace bromo::commands {
namespace {

using Reach = Command::Reach;

Thrown raise_unknown(Thread& thread, std::string_view name) {
  return thread.raise(Error::kIllegalArgument,
                      "Unknown diagnostic command '{}'; 'help' lists them.", name);
}

std::string explain(const Command& command) {
  std::string syntax = command.name;
  std::string details;
  for (const Parameter& parameter : command.parameters) {
    if (parameter.form == Parameter::Form::kArgument) {
      syntax += format(" <{}>", parameter.name);
    } else if (parameter.form == Parameter::Form::kOptionalArgument) {
      syntax += format(" [<{}>]", parameter.name);
    } else if (!syntax.ends_with("[options]")) {
      syntax += " [options]";
    }
    const bool has_default = parameter.default_value != nullptr;
    details +=
        format("\t{} : {} ({}{}{})\n", parameter.name, parameter.description, parameter.type_name(),
               has_default ? ", " : "", has_default ? parameter.default_value : "");
  }
  return format("{}\n{}\n\nImpact: {}\n\nSyntax: {}\n{}{}", command.name, command.description,
                command.impact, syntax, details.empty() ? "" : "\n", details);
}

Throws<std::string> explain_fully(Thread& thread, const Command& command) {
  if (command.explain == nullptr) return explain(command);
  const auto details = command.explain(thread);
  if (!details) return details;
  return format("{}\n{}\n\nImpact: {}\n\n{}", command.name, command.description, command.impact,
                *details);
}

Throws<std::string> help(Thread& thread, const Arguments& arguments) {
  if (arguments.has("command")) {
    const Command* command = find_command(arguments.text("command"), Reach::kLocal);
    if (command == nullptr) return raise_unknown(thread, arguments.text("command"));
    return explain_fully(thread, *command);
  }
  std::string text = "The following commands are available:\n";
  for (const Command* command : commands_within(Reach::kLocal)) {
    text += arguments.is_set("-all") ? explain(*command) + '\n' : format("{}\n", command->name);
  }
  return text + "\nFor more information about a specific command use 'help <command>'.\n";
}

bool asks_for_help(std::span<const std::string> words) {
  return words.size() >= 2 && (words[1] == "-h" || words[1] == "-help" || words[1] == "--help");
}

constexpr Parameter kHelpParameters[] = {
    switch_parameter("-all", "Explain every command"),
    argument("command", "The command to explain", Parameter::Form::kOptionalArgument)};
constexpr Command kHelp{"help", "List the commands, or explain one.", "Low", help, kHelpParameters};

}  // namespace

std::vector<const Command*> commands_within(Reach reach) {
  std::vector<const Command*> commands{&kHelp};
  for (const Table table : tables) {
    for (const Command& command : table()) {
      if (command.reach <= reach) commands.push_back(&command);
    }
  }
  std::ranges::sort(commands, {}, [](const Command* each) { return std::string_view{each->name}; });
  return commands;
}

const Command* find_command(std::string_view name, Reach reach) {
  for (const Command* command : commands_within(reach)) {
    if (command->name == name) return command;
  }
  return nullptr;
}

Throws<std::string> run_command(Thread& thread, std::span<const std::string> words, Reach reach) {
  const Command* command = find_command(words[0], reach);
  if (command == nullptr) return raise_unknown(thread, words[0]);
  if (asks_for_help(words)) {
    return explain_fully(thread, *command);
  }
  const auto arguments = Arguments::parse(thread, command->parameters, words.subspan(1));
  if (!arguments) return arguments.thrown();
  const HandleScope scope{thread};
  return command->run(thread, *arguments);
}

Throws<std::string> run_commands(Thread& thread, std::string_view lines, Reach reach) {
  std::string output;
  for (const std::string_view line : split(lines, '\n')) {
    const auto words = split_words(line);
    if (!words) return thread.raise(Error::kIllegalArgument, "A quote is not closed in: {}", line);
    if (words->empty()) continue;
    const Command* command = find_command(words->front(), reach);
    const auto text =
        command != nullptr && command->run_unparsed != nullptr && !asks_for_help(*words)
            ? command->run_unparsed(
                  thread, line.substr(std::min(
                              line.size(), line.find_first_of(" \t", line.find(command->name)))))
            : run_command(thread, *words, reach);
    if (!text) return text;
    output += *text;
  }
  return output;
}

}  // namespace bromo::commands
