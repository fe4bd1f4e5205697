#include "vm/options/flag_options.h"

#include <algorithm>

#include "base/format.h"
#include "base/options/flags.h"
#include "base/text.h"

namespace bromo::vm {
namespace {

constexpr std::string_view kOtherCollectors[] = {"UseEpsilonGC", "UseParallelGC", "UseSerialGC",
                                                 "UseShenandoahGC", "UseZGC"};

Status describe_unknown(std::string_view name, std::string_view text) {
  std::vector<std::string_view> known;
  for (const Flag& flag : all_flags()) known.push_back(flag.name);
  return Status::error("Unrecognized VM option '{}'{}", text, suggest_nearest(name, known));
}

Status set_from_text(const Flag& flag, std::string_view text, FlagOrigin origin, Options& options) {
  const std::string improper = format("Improperly specified VM option '{}={}'", flag.name, text);
  const auto value = parse_flag_value(flag, text);
  if (!value) return Status::error("{}", improper);
  if (!set_flag(flag, *value, origin, options)) {
    return Status::error("{}={} is outside the allowed range\n{}", flag.name, text, improper);
  }
  if (options.contended_padding_bytes % 8 != 0) {
    return Status::error("ContendedPaddingWidth ({}) must be a multiple of 8", text);
  }
  return {};
}

Status add_compile_commands(std::string_view commands, FlagOrigin origin, Options& options) {
  return set_from_text(*find_flag("CompileCommand"), commands, origin, options);
}

// Some of HotSpot's flags are one of Bromo's in a different spelling.
Status apply_alias(std::string_view text, FlagOrigin origin, Options& options) {
  if (consume(text, "CompileCommandFile=")) {
    const auto commands = read_file(std::string{text});
    if (!commands) return Status::error("Could not open the compile commands in '{}'", text);
    return add_compile_commands(*commands, origin, options);
  }
  if (consume(text, "CompileOnly=")) {
    std::string commands;
    for (const std::string_view method : split(text, ',')) {
      commands += format("compileonly,{}\n", method);
    }
    return add_compile_commands(commands, origin, options);
  }
  if (text == "+DumpPerfMapAtExit") return apply_flag_option("+PerfMap", origin, options);
  if (text == "+AlwaysRestoreFPU")
    return apply_flag_option("+RestoreMXCSROnJNICalls", origin, options);
  if (text == "-CreateMinidumpOnCrash")
    return apply_flag_option("-CreateCoredumpOnCrash", origin, options);
  if (text == "+PerfDisableSharedMem") return apply_flag_option("-UsePerfData", origin, options);
  return {};
}

// The flag takes any form and any value, as it changes nothing. A bare name turns a switch on.
void note_inert_flag(const Flag& flag, std::string_view value, FlagOrigin origin,
                     Options& options) {
  set_flag(flag, parse_flag_value(flag, value).value_or(std::string{value}), origin, options);
  const bool chooses_collector = std::ranges::count(kOtherCollectors, flag.name) != 0;
  if (chooses_collector && value == "true" && !was_switched_on("UseG1GC")) {
    set_flag(*find_flag("UseG1GC"), false, FlagOrigin::kDefault, options);
  }
}

}  // namespace

Status apply_flag_option(std::string_view text, FlagOrigin origin, Options& options) {
  if (text == "+PrintAssembly") text = "PrintAssembly=*";
  if (text == "-PrintAssembly") text = "PrintAssembly=";
  if (Status status = apply_alias(text, origin, options); !status) return status;
  const bool is_on = consume(text, "+");
  const bool has_sign = is_on || consume(text, "-");
  // A flight recording's separator may be a colon.
  const size_t separator = text.find_first_of("=:");
  const bool has_value = separator != std::string_view::npos;
  const std::string_view name = text.substr(0, separator);

  const Flag* flag = find_flag(name);
  if (flag == nullptr) return options.ignore_unrecognized ? Status{} : describe_unknown(name, text);
  if (flag->is_inert()) {
    const std::string_view state = is_on || !has_sign ? "true" : "false";
    const std::string_view implied = is_switch(*flag) ? state : "";
    note_inert_flag(*flag, has_value ? text.substr(separator + 1) : implied, origin, options);
    return {};
  }
  if (is_switch(*flag)) {
    if (has_sign && !has_value)
      return set_from_text(*flag, is_on ? "true" : "false", origin, options);
    return Status::error("Missing +/- setting for VM option '{0}'. Write -XX:+{0} or -XX:-{0}",
                         name);
  }
  if (has_sign || !has_value) {
    return Status::error("{1} VM option '{0}'. Write -XX:{0}=<value>", name,
                         has_sign ? "Unexpected +/- setting in" : "Improperly specified");
  }
  return set_from_text(*flag, text.substr(separator + 1), origin, options);
}

}  // namespace bromo::vm
