#include "vm/options/flag_options.h"

#include "base/format.h"
#include "base/options/flags.h"
#include "base/text.h"

namespace bromo::vm {
namespace {

constexpr std::string_view kWithoutEffect =
#include "vm/options/hotspot_flags.inc"
    ;

Status describe_unknown(std::string_view name, std::string_view text) {
  std::vector<std::string_view> known;
  for (const Flag& flag : all_flags()) known.push_back(flag.name);
  for (const std::string_view other : split(kWithoutEffect, ' ')) known.push_back(other);
  return Status::error("Unrecognized VM option '{}'{}", text, suggest_nearest(name, known));
}

Status set_from_text(const Flag& flag, std::string_view text, Options& options) {
  const std::string improper = format("Improperly specified VM option '{}={}'", flag.name, text);
  const auto value = parse_flag_value(flag, text);
  if (!value) return Status::error("{}", improper);
  if (!set_flag(flag, *value, FlagOrigin::kCommandLine, options)) {
    return Status::error("{}={} is outside the allowed range\n{}", flag.name, text, improper);
  }
  if (options.contended_padding_bytes % 8 != 0) {
    return Status::error("ContendedPaddingWidth ({}) must be a multiple of 8", text);
  }
  return {};
}

Status add_compile_commands(std::string_view commands, Options& options) {
  return set_from_text(*find_flag("CompileCommand"), commands, options);
}

// The options that are another's in a different spelling. Gives nullopt for the rest.
std::optional<Status> apply_alias(std::string_view text, Options& options) {
  if (consume(text, "CompileCommandFile=")) {
    const auto commands = read_file(std::string{text});
    if (!commands) return Status::error("Could not open the compile commands in '{}'", text);
    return add_compile_commands(*commands, options);
  }
  if (consume(text, "CompileOnly=")) {
    std::string commands;
    for (const std::string_view method : split(text, ',')) {
      commands += format("compileonly,{}\n", method);
    }
    return add_compile_commands(commands, options);
  }
  if (text == "+DumpPerfMapAtExit") return apply_flag_option("+PerfMap", options);
  if (text == "+AlwaysRestoreFPU") return apply_flag_option("+RestoreMXCSROnJNICalls", options);
  if (text == "-CreateMinidumpOnCrash") return apply_flag_option("-CreateCoredumpOnCrash", options);
  if (text == "+PrintAssembly") return apply_flag_option("PrintAssembly=*", options);
  if (text == "-PrintAssembly") return apply_flag_option("PrintAssembly=", options);
  if (text == "+PerfDisableSharedMem") return apply_flag_option("-UsePerfData", options);
  return std::nullopt;
}

}  // namespace

Status apply_flag_option(std::string_view text, Options& options) {
  if (const auto status = apply_alias(text, options)) return *status;
  const bool is_on = consume(text, "+");
  const bool has_sign = is_on || consume(text, "-");
  const size_t separator = text.find_first_of("=:");  // A flight recording's may be a colon.
  const bool has_value = separator != std::string_view::npos;
  const std::string_view name = text.substr(0, separator);

  const Flag* flag = find_flag(name);
  if (flag == nullptr) {
    const bool is_known = kWithoutEffect.find(format(" {} ", name)) != std::string_view::npos;
    return is_known || options.ignore_unrecognized ? Status{} : describe_unknown(name, text);
  }
  if (std::holds_alternative<bool>(flag->get(options))) {
    if (has_sign && !has_value) return set_from_text(*flag, is_on ? "true" : "false", options);
    return Status::error("Missing +/- setting for VM option '{0}'. Write -XX:+{0} or -XX:-{0}",
                         name);
  }
  if (has_sign || !has_value) {
    return Status::error("{1} VM option '{0}'. Write -XX:{0}=<value>", name,
                         has_sign ? "Unexpected +/- setting in" : "Improperly specified");
  }
  return set_from_text(*flag, text.substr(separator + 1), options);
}

}  // namespace bromo::vm
