#include "vm/options/command_line.h"

#include <algorithm>

#include "base/format.h"
#include "base/log/log.h"
#include "base/options/flags.h"
#include "base/options/vm_output.h"
#include "base/text.h"
#include "vm/options/ergonomics.h"
#include "vm/options/flag_options.h"
#include "vm/options/ineffective_options.h"
#include "vm/options/system_properties.h"

namespace bromo::vm {
namespace {

struct PropertyOption {
  std::string_view prefix;
  std::string_view key;  // For `set_option_property`.

  std::string_view name() const { return prefix.substr(0, prefix.size() - 1); }
};

constexpr PropertyOption kPropertyOptions[] = {
    {"--add-exports=", "jdk.module.addexports."},
    {"--add-modules=", "jdk.module.addmods."},
    {"--add-opens=", "jdk.module.addopens."},
    {"--add-reads=", "jdk.module.addreads."},
    {"--enable-native-access=", "jdk.module.enable.native.access."},
    {"--illegal-native-access=", "jdk.module.illegal.native.access"},
    {"--limit-modules=", "jdk.module.limitmods"},
    {"--module-path=", "jdk.module.path"},
    {"--patch-module=", "jdk.module.patch."},
    {"--sun-misc-unsafe-memory-access=", "sun.misc.unsafe.memory.access"},
    {"--upgrade-module-path=", "jdk.module.upgrade.path"},
};

// HotSpot's options that are accepted with no effect.
constexpr std::string_view kPrefixesWithoutEffect[] = {
    "-Xdebug", "-Xnoagent", "-Xmaxf", "-Xminf", "-Xprof", "-verbose:", "--illegal-access=",
};

// Only for suggestions: the launcher's own options, and the VM's that are in no table.
constexpr std::string_view kOtherNames[] = {
    "--class-path", "-classpath",        "--module",   "--version",  "-version",
    "--source",     "-agentlib",         "-agentpath", "-javaagent", "-enableassertions",
    "-verbose",     "-Xbootclasspath/a", "-Xlog",
};

// The launcher adds these to every command line.
constexpr std::string_view kLauncherPrefixes[] = {"-Djava.class.path", "-Dsun.java.command",
                                                  "-Dsun.java.launcher"};

template <size_t kCount>
bool starts_with_any(std::string_view text, const std::string_view (&prefixes)[kCount]) {
  return std::any_of(prefixes, prefixes + kCount,
                     [&](std::string_view prefix) { return text.starts_with(prefix); });
}

// Each of these parsers returns nullopt for an option that is not its own.
using Verdict = std::optional<Status>;

// The option that alone may set the property of this `-D`, or null.
const PropertyOption* owner_of_property(std::string_view option) {
  if (!consume(option, "-D") || !option.starts_with("jdk.module.")) return nullptr;
  const std::string key = format("{}.", option.substr(0, option.find('=')));
  for (const PropertyOption& each : kPropertyOptions) {
    if (key.starts_with(each.key) && (each.key.ends_with('.') || key[each.key.size()] == '.')) {
      return &each;
    }
  }
  return nullptr;
}

Verdict parse_property(std::string_view option, Options& options) {
  if (owner_of_property(option) != nullptr) return Status{};
  if (!consume(option, "-D")) return std::nullopt;
  const size_t equals = std::min(option.find('='), option.size());
  return set_user_property(options, option.substr(0, equals),
                           option.substr(std::min(equals + 1, option.size())));
}

Verdict parse_module_option(std::string_view option, Options& options) {
  for (const auto& [prefix, key] : kPropertyOptions) {
    if (!consume(option, prefix)) continue;
    if (prefix == "--patch-module=") {
      const size_t equals = option.find('=');
      if (equals == std::string_view::npos)
        return Status::error("Missing '=' in --patch-module specification");
      // The library refuses a second patch of any other module.
      if (option.starts_with("java.base=") &&
          std::ranges::any_of(options.module_patches,
                              [](const auto& patch) { return patch.first == "java.base"; })) {
        return Status::error("Cannot specify java.base more than once to --patch-module");
      }
      options.module_patches.emplace_back(option.substr(0, equals), option.substr(equals + 1));
    }
    set_option_property(options, key, option);
    return Status{};
  }
  return std::nullopt;
}

Verdict parse_assertion_option(std::string_view option, Options& options) {
  const std::string_view verb = option.substr(0, option.find(':'));
  const bool enabled = verb.starts_with("-e");
  if (option == "-esa" || option == "-dsa" || option == "-enablesystemassertions" ||
      option == "-disablesystemassertions") {
    options.system_assertions = enabled;
    return Status{};
  }
  if (verb != "-ea" && verb != "-da" && verb != "-enableassertions" &&
      verb != "-disableassertions") {
    return std::nullopt;
  }
  std::string_view name = option.substr(std::min(verb.size() + 1, option.size()));
  if (name.empty()) {
    options.user_assertions = enabled;
    return Status{};
  }
  const bool is_package = name.ends_with("...");
  if (is_package) name.remove_suffix(3);
  options.assertion_directives.push_back({std::string{name}, is_package, enabled});
  return Status{};
}

Verdict parse_size_option(std::string_view option, FlagOrigin origin, Options& options) {
  struct SizeOption {
    std::string_view prefix;
    std::string_view flags;
    size_t unit;
    const char* meaning;
  };
  static constexpr SizeOption kSizeOptions[] = {
      {"-Xmx", "MaxHeapSize", 1, "maximum heap"},
      {"-Xms", "InitialHeapSize MinHeapSize", 1, "initial heap"},
      {"-Xmn", "NewSize MaxNewSize", 1, "young generation"},
      {"-Xss", "ThreadStackSize", kKiB, "thread stack"},
      {"-Xmaxjitcodesize", "ReservedCodeCacheSize", 1, "maximum code cache"},
  };
  for (const auto& [prefix, flags, unit, meaning] : kSizeOptions) {
    if (!option.starts_with(prefix)) continue;
    const auto bytes = parse_size(option.substr(prefix.size()));
    const auto set = [&](std::string_view flag) {
      return set_flag(*find_flag(flag), static_cast<int64_t>(align_up(*bytes, unit) / unit), origin,
                      options);
    };
    const bool is_valid =
        bytes && (*bytes != 0 || prefix != "-Xmx") && std::ranges::all_of(split(flags, ' '), set);
    return is_valid ? Status{} : Status::error("Invalid {} size: {}", meaning, option);
  }
  return std::nullopt;
}

Verdict parse_log_option(std::string_view option, Options& /*options*/) {
  if (option == "-Xlog" || option.starts_with("-Xlog:")) {
    Status status = configure_log(option.substr(std::min(sizeof "-Xlog", option.size())));
    return status ? status
                  : Status::error("Invalid -Xlog option '{}'. {}", option, status.message());
  }
  if (consume(option, "-Xloggc:")) return configure_log(format("gc:file=\"{}\"", option));
  static constexpr std::pair<std::string_view, std::string_view> kShortForms[] = {
      {"-verbose", "class+load*,class+unload"},
      {"-verbose:class", "class+load*,class+unload"},
      {"-verbose:gc", "gc"},
      {"-verbose:jni", "jni+resolve"},
      {"-verbose:module", "module+load"},
      {"-XX:+PrintCompilation", "jit"},
      {"-XX:+PrintGC", "gc"},
      {"-XX:+PrintGCDetails", "gc*"},
      {"-XX:+PrintInlining", "jit+inlining"},
      {"-XX:+TraceDeoptimization", "deoptimization"},
  };
  for (const auto& [short_form, selection] : kShortForms) {
    if (option == short_form) return configure_log(selection);
  }
  return std::nullopt;
}

struct Word {
  std::string_view text;
  void (*apply)(Options& options);
};

constexpr Word kWords[] = {
    {"-Xint", [](Options& o) { o.mode = ExecutionMode::kInterpretOnly; }},
    {"-Xmixed", [](Options& o) { o.mode = ExecutionMode::kTiered; }},
    {"-XX:-UseCompiler", [](Options& o) { o.mode = ExecutionMode::kInterpretOnly; }},
    {"-XX:TieredStopAtLevel=0", [](Options& o) { o.mode = ExecutionMode::kInterpretOnly; }},
    {"-XX:-UseInterpreter", [](Options& o) { o.mode = ExecutionMode::kCompileFirst; }},
    {"-Xcomp", [](Options& o) { o.mode = ExecutionMode::kCompileFirst; }},
    {"-Xinternalversion", [](Options& o) { o.print_version_and_exit = true; }},
    {"-Xshare:off", [](Options& o) { o.use_snapshot = false; }},
    {"-Xshare:auto", [](Options& o) { o.use_snapshot = true; }},
    {"-Xshare:on", [](Options& o) { o.use_snapshot = true; }},
    {"-Xshare:dump", [](Options& o) { o.only_write_archive = true; }},
    {"-XX:AOTMode=create", [](Options& o) { o.only_write_archive = true; }},
    {"-Xfuture", [](Options& o) { o.verification = Verification::kAll; }},
    {"-Xverify", [](Options& o) { o.verification = Verification::kAll; }},
    {"-Xverify:all", [](Options& o) { o.verification = Verification::kAll; }},
    {"-Xverify:remote", [](Options& o) { o.verification = Verification::kRemote; }},
    {"-Xverify:none", [](Options& o) { o.verification = Verification::kNone; }},
    {"--enable-preview", [](Options& o) { o.enable_preview = true; }},
    {"--finalization=enabled", [](Options& o) { o.finalization = true; }},
    {"--finalization=disabled", [](Options& o) { o.finalization = false; }},
};

// Each is a flag in an older spelling.
constexpr std::pair<std::string_view, std::string_view> kFlagWords[] = {
    {"-Xbatch", "-BackgroundCompilation"},
    {"-Xcheck:jni", "+CheckJNICalls"},
    {"-Xnoclassgc", "-ClassUnloading"},
    {"-Xrs", "+ReduceSignalUsage"},
};

Verdict parse_flag(std::string_view option, FlagOrigin origin, Options& options) {
  for (const auto& [word, flag] : kFlagWords) {
    if (option == word) return apply_flag_option(flag, origin, options);
  }
  if (consume(option, "-XX:")) return apply_flag_option(option, origin, options);
  return parse_size_option(option, origin, options);
}

Verdict parse_word(std::string_view option, Options& options) {
  for (const Word& word : kWords) {
    if (word.text != option) continue;
    word.apply(options);
    return Status{};
  }
  return std::nullopt;
}

Verdict parse_agent_option(std::string_view option, Options& options) {
  if (consume(option, "-javaagent:")) {
    options.agents.push_back({"instrument", std::string{option}, false});
    set_option_property(options, "jdk.module.addmods.", "java.instrument");
    return Status{};
  }
  const bool is_path = consume(option, "-agentpath:");
  const bool is_old_style = !is_path && consume(option, "-Xrun");
  if (!is_path && !is_old_style && !consume(option, "-agentlib:")) return std::nullopt;
  const size_t end = option.find(is_old_style ? ':' : '=');
  AgentOption& agent =
      options.agents.emplace_back(AgentOption{std::string{option.substr(0, end)}, {}, is_path});
  if (end != std::string_view::npos) agent.arguments = option.substr(end + 1);
  return agent.library.empty() ? Status::error("An agent option names no library") : Status{};
}

Verdict parse_prefixed(std::string_view option, Options& options) {
  if (consume(option, "-Xbootclasspath/a:")) {
    for (const std::string_view entry : split(option, ':')) {
      options.boot_append_path.emplace_back(entry);
    }
    return Status{};
  }
  if (consume(option, "--finalization=")) {
    return Status::error("Invalid finalization value '{}', must be 'disabled' or 'enabled'.",
                         option);
  }
  if (option.starts_with("-Xbootclasspath:") || option.starts_with("-Xbootclasspath/p:")) {
    return Status::error("{} is no longer a supported option. Use --patch-module",
                         option.substr(0, option.find(':')));
  }
  return starts_with_any(option, kPrefixesWithoutEffect) ? Verdict{Status{}} : std::nullopt;
}

Status describe_unknown(std::string_view option) {
  std::vector<std::string_view> known(std::begin(kOtherNames), std::end(kOtherNames));
  for (const Word& word : kWords) known.push_back(word.text);
  for (const auto& [word, flag] : kFlagWords) known.push_back(word);
  for (const PropertyOption& each : kPropertyOptions) known.push_back(each.name());
  return Status::error("Unrecognized option: {}{}", option,
                       suggest_nearest(option.substr(0, option.find_first_of("=:")), known));
}

Status parse_option(std::string_view option, FlagOrigin origin, Options& options) {
  // A flag that was accepted goes on, as some also choose a mode or turn a log on.
  const Verdict as_flag = parse_flag(option, origin, options);
  if (as_flag && !*as_flag) return *as_flag;
  for (const auto parse : {parse_property, parse_module_option, parse_assertion_option,
                           parse_log_option, parse_word, parse_agent_option, parse_prefixed}) {
    if (const Verdict verdict = parse(option, options)) return *verdict;
  }
  if (as_flag) return {};
  return options.ignore_unrecognized ? Status{} : describe_unknown(option);
}

// Runs only after all options are read, since some say where warnings go.
void warn_of_ignored_options(const std::vector<std::string>& arguments) {
  for (const std::string& option : arguments) {
    if (const PropertyOption* owner = owner_of_property(option)) {
      warn("Ignoring system property option {}; use {}", option, owner->name());
    }
  }
  for (const std::string& warning : describe_ineffective_options(arguments)) warn("{}", warning);
}

}  // namespace

Status parse_command_line(const CommandLine& command_line, const Machine& machine,
                          Options& options) {
  options.ignore_unrecognized = command_line.ignore_unrecognized;
  for (const std::string& option : command_line.arguments) {
    if (option == "-XX:+IgnoreUnrecognizedVMOptions") options.ignore_unrecognized = true;
    if (option == "-XX:-IgnoreUnrecognizedVMOptions") options.ignore_unrecognized = false;
  }
  add_default_properties(options);
  std::vector<FlagOrigin> origins = command_line.origins;
  origins.resize(command_line.arguments.size(), FlagOrigin::kCommandLine);
  for (auto origin = origins.begin(); const std::string& option : command_line.arguments) {
    if (!starts_with_any(option, kLauncherPrefixes)) options.vm_arguments.push_back(option);
    Status status = parse_option(option, *origin++, options);
    if (!status) return status;
  }
  warn_of_ignored_options(command_line.arguments);
  add_fixed_properties(options, command_line.library_version);
  return fit_to_machine(options, machine);
}

}  // namespace bromo::vm
