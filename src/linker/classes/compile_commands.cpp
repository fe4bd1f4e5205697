#include "linker/classes/compile_commands.h"

#include <fnmatch.h>

#include <algorithm>
#include <vector>

#include "base/format.h"
#include "base/options/options.h"
#include "base/options/vm_output.h"
#include "base/text.h"

namespace bromo::linker {
namespace {

enum class Effect : uint8_t { kInline, kDontInline, kExclude, kCompileOnly };

// HotSpot's other commands tune or trace its compilers. A blackhole is a call whose arguments must
// be computed, which any call that is not inlined is.
constexpr std::pair<std::string_view, Effect> kEffects[] = {
    {"inline", Effect::kInline},        {"dontinline", Effect::kDontInline},
    {"exclude", Effect::kExclude},      {"compileonly", Effect::kCompileOnly},
    {"blackhole", Effect::kDontInline},
};

struct Command {
  Effect effect;
  std::string holder;  // `holder` and `name` may hold a "*".
  std::string name;
  std::string descriptor_prefix;

  bool matches(const Method& method) const {
    return fnmatch(name.c_str(), method.name->c_str(), FNM_NOESCAPE) == 0 &&
           fnmatch(holder.c_str(), method.holder->name->c_str(), FNM_NOESCAPE) == 0 &&
           method.descriptor->text().starts_with(descriptor_prefix);
  }
};

[[clang::no_destroy]] constinit std::vector<Command> commands;

// Parses "java.lang.String::charAt", "java/lang/String.charAt" or the same as two words, and then
// perhaps a descriptor.
std::optional<Command> parse_method(Effect effect, std::string text) {
  Command command{effect};
  if (const size_t open = text.find('('); open != std::string::npos) {
    command.descriptor_prefix = text.substr(open, text.find(' ', open) - open);
    text.resize(open);
  }
  const std::vector<std::string_view> words = split(text, ' ');
  if (words.empty()) return std::nullopt;
  const std::string_view first = words.front();
  if (const size_t colons = first.find("::"); colons != std::string_view::npos) {
    command.holder = first.substr(0, colons);
    command.name = first.substr(colons + 2);
    std::ranges::replace(command.holder, '.', '/');
  } else if (const size_t dot = first.find('.'); dot != std::string_view::npos) {
    command.holder = first.substr(0, dot);
    command.name = first.substr(dot + 1);
  } else if (words.size() > 1) {
    command.holder = first;
    command.name = words[1];
  }
  const bool is_valid = !command.name.empty() && command.name.find('.') == std::string::npos;
  return is_valid ? std::optional{command} : std::nullopt;
}

}  // namespace

Status load_compile_commands(std::string_view lines) {
  bool is_quiet = false;
  for (const std::string_view line : split(lines, '\n')) {
    std::string text{line.substr(0, line.find('#'))};
    std::ranges::replace_if(text, [](char c) { return c == ',' || c == '\t' || c == '\r'; }, ' ');
    text.erase(0, text.find_first_not_of(' '));
    const std::string verb = text.substr(0, text.find(' '));
    is_quiet |= verb == "quiet";
    for (const auto& [name, effect] : kEffects) {
      if (edit_distance(verb, name) != 0) continue;
      const auto command = parse_method(effect, text.substr(verb.size()));
      if (!command) {
        return Status::error(
            "The compile command '{}' needs a method, such as java.lang.String::charAt", line);
      }
      commands.push_back(*command);
      // JMH takes this line as the sign that the VM knows the command.
      if (!is_quiet)
        print(vm_output(), "CompileCommand: {} {}.{}\n", name, command->holder, command->name);
    }
  }
  return {};
}

void apply_compile_commands(Method& method) {
  // Method handles are of no use unless their parts are inlined.
  if (!options().inlining && !method.is_force_inline) method.is_dont_inline = true;
  if (commands.empty()) return;
  const auto applies = [&](Effect effect) {
    return std::ranges::any_of(commands, [&](const Command& command) {
      return command.effect == effect && command.matches(method);
    });
  };
  const bool is_left_out =
      std::ranges::count(commands, Effect::kCompileOnly, &Command::effect) != 0 &&
      !applies(Effect::kCompileOnly);
  const bool is_excluded = applies(Effect::kExclude);
  method.is_unoptimizable |= is_excluded || is_left_out;
  method.is_dont_inline |= is_excluded || applies(Effect::kDontInline);
  method.is_force_inline =
      (method.is_force_inline || applies(Effect::kInline)) && !method.is_dont_inline;
}

}  // namespace bromo::linker
