// Gathers the options that come from elsewhere than the launcher's arguments.
#include <cstdlib>
#include <utility>

#include "base/format.h"
#include "base/status.h"
#include "base/text.h"
#include "vm/options/command_line.h"

namespace bromo::vm {
namespace {

Status append_words(std::string_view text, std::string_view source,
                    std::vector<std::string>& arguments) {
  const auto words = split_words(text);
  if (!words) return Status::error("Unmatched quote in {}", source);
  arguments.insert(arguments.end(), words->begin(), words->end());
  return {};
}

Status append_variable(const char* name, std::vector<std::string>& arguments) {
  const char* value = secure_getenv(name);
  if (value == nullptr) return {};
  print(stderr, "Picked up {}: {}\n", name, value);
  return append_words(value, name, arguments);
}

// The words of a flags file lack the "-XX:", and "#" starts a comment.
Status append_flags_file(std::string_view path, CommandLine& command_line) {
  const auto text = read_file(std::string{path});
  if (!text) return Status::error("Could not open flags file '{}'", path);
  std::vector<std::string> words;
  for (const std::string_view line : split(*text, '\n')) {
    Status status = append_words(line.substr(0, line.find('#')), path, words);
    if (!status) return status;
  }
  for (const std::string& word : words) {
    command_line.arguments.push_back("-XX:" + word);
    command_line.flags_from_files += (command_line.flags_from_files.empty() ? "" : " ") + word;
  }
  command_line.origins.resize(command_line.arguments.size(), FlagOrigin::kFile);
  return {};
}

Status append_argument(std::string_view argument, FlagOrigin origin, CommandLine& command_line) {
  std::vector<std::string>& arguments = command_line.arguments;
  if (std::string_view path = argument; consume(path, "-XX:Flags=")) {
    arguments.emplace_back(argument);  // Tools show this argument.
    command_line.origins.push_back(origin);
    return append_flags_file(path, command_line);
  }
  if (!consume(argument, "-XX:VMOptionsFile=")) {
    arguments.emplace_back(argument);
    return {};
  }
  const auto text = read_file(std::string{argument});
  if (!text) return Status::error("Could not open options file '{}'", argument);
  return append_words(*text, argument, arguments);
}

}  // namespace

Status expand_command_line(CommandLine& command_line) {
  using enum FlagOrigin;
  std::vector<std::string> from_image;
  std::vector<std::string> first;
  std::vector<std::string> last;
  std::vector<std::string> given = std::exchange(command_line.arguments, {});
  Status status = append_words(command_line.from_image, "the runtime image", from_image);
  if (status) status = append_variable("JAVA_TOOL_OPTIONS", first);
  if (status) status = append_variable("_JAVA_OPTIONS", last);
  for (const auto& [arguments, origin] : {std::pair{&from_image, kCommandLine},
                                          {&first, kEnvironment},
                                          {&given, kCommandLine},
                                          {&last, kEnvironment}}) {
    for (const std::string& argument : *arguments) {
      if (status) status = append_argument(argument, origin, command_line);
      command_line.origins.resize(command_line.arguments.size(), origin);
    }
  }
  return status;
}

}  // namespace bromo::vm
