// `-Xlog[:selections[:output[:decorators[:output options]]]]`, in HotSpot's syntax.
#include "base/log/log.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "base/atomic.h"
#include "base/log/log_decorators.h"
#include "base/log/log_file.h"
#include "base/mutex.h"
#include "base/text.h"
#include "base/units.h"

namespace bromo {
namespace {

using TagSet = uint64_t;
constexpr TagSet bit_of(LogTag tag) { return TagSet{1} << raw(tag); }

// In the order of LogTag.
constexpr std::string_view kTagNames[] = {
    "class,load",
    "class,load,cause",
    "class,init",
    "class,unload",
    "exceptions",
    "gc",
    "gc,init",
    "gc,start",
    "gc,heap",
    "gc,heap,exit",
    "gc,metaspace",
    "gc,cpu",
    "gc,pause",
    "gc,work",
    "jit",
    "jit,inlining",
    "deoptimization",
    "refmaps",
    "safepoint",
    "startup",
    "jni,resolve",
    "module,load",
    "cache",
    "jfr",
    "jfr,dcmd",
    "jfr,event",
    "jfr,metadata",
    "jfr,methodtrace",
    "jfr,periodic",
    "jfr,setting",
    "jfr,start",
    "jfr,startup",
    "jfr,system",
    "jfr,system,bytecode",
    "jfr,system,event",
    "jfr,system,metadata",
    "jfr,system,parser",
    "jfr,system,periodic",
    "jfr,system,sampling",
    "jfr,system,setting",
    "jfr,system,streaming",
    "jfr,system,throttle",
};
static_assert(std::size(kTagNames) == raw(LogTag::kCount));

// In the order of LogLevel.
constexpr std::string_view kLevelNames[] = {"trace", "debug", "info", "warning", "error", "off"};

// For each level, the tags whose lines of that level are written.
struct Selection {
  constexpr void set(TagSet tags, LogLevel lowest) {
    for (size_t level = 0; level < std::size(at); ++level)
      at[level] = level >= raw(lowest) ? at[level] | tags : at[level] & ~tags;
  }

  TagSet at[raw(LogLevel::kOff)] = {};
};

constexpr Selection kStandardSelection = [] {
  Selection selection;
  selection.set(~TagSet{0}, LogLevel::kWarning);
  selection.set(bit_of(LogTag::kJfrStartup), LogLevel::kInfo);
  return selection;
}();

constexpr uint64_t kMostFiles = 1000;

struct Output {
  std::string name;
  std::FILE* stream = nullptr;  // Either `stream` or `file` is null.
  LogFile* file = nullptr;
  Selection tags;
  Decorators decorators = kDefaultDecorators;
};

constinit Mutex
    mutex;  // Guards the outputs. Daemon threads log during exit, so they are never freed.
[[clang::no_destroy]] constinit std::vector<Output> outputs;
constinit Selection enabled_tags = kStandardSelection;

// Splits like `split`, but a separator between double quotes is ordinary text.
std::vector<std::string_view> split_unquoted(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  bool quoted = false;
  size_t start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (text[i] != separator || quoted) continue;
    parts.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  parts.push_back(text.substr(start));
  return parts;
}

std::string to_lower_case(std::string_view text) {
  std::string lowered{text};
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lowered;
}

bool list_has(std::string_view list, std::string_view word) {
  for (const std::string_view item : split_unquoted(list, ',')) {
    if (item == word) return true;
  }
  return false;
}

// "gc" or "class+load" selects that tag; "class*" selects all that include these words. A
// selection of HotSpot's that Bromo has no lines for selects nothing.
TagSet tags_selected_by(std::string_view selection) {
  const bool wildcard = selection.ends_with('*');
  if (wildcard) selection.remove_suffix(1);
  const std::vector<std::string_view> words = split_unquoted(selection, '+');
  TagSet selected = 0;
  for (unsigned tag = 0; tag < raw(LogTag::kCount); ++tag) {
    bool matches = wildcard || words.size() == split_unquoted(kTagNames[tag], ',').size();
    for (const std::string_view word : words) matches = matches && list_has(kTagNames[tag], word);
    if (matches || selection == "all") selected |= bit_of(static_cast<LogTag>(tag));
  }
  return selected;
}

// Returns the tags of a -verbose option: -verbose:class means "class+load*", but -verbose:gc only
// "gc".
TagSet verbose_tags(LogTag tag) {
  return bit_of(tag) | (tag == LogTag::kClassLoad ? bit_of(LogTag::kClassLoadCause) : 0);
}

Status apply_selections(std::string_view selections, Selection& tags) {
  const std::string lowered = to_lower_case(selections.empty() ? "all" : selections);
  for (const std::string_view selection : split_unquoted(lowered, ',')) {
    const std::vector<std::string_view> parts = split_unquoted(selection, '=');
    const std::string_view level = parts.size() > 1 ? parts.back() : "info";
    const auto* known = std::ranges::find(kLevelNames, level);
    if (known == std::end(kLevelNames))
      return Status::error("Invalid level '{}' in log selection.", level);
    tags.set(tags_selected_by(parts.front()), static_cast<LogLevel>(known - kLevelNames));
  }
  return {};
}

Status apply_decorators(std::string_view names, Decorators& decorators) {
  if (names.empty()) return {};
  decorators = 0;
  for (const std::string_view name : split_unquoted(names, ',')) {
    const std::optional<Decorators> chosen = decorator_named(to_lower_case(name));
    if (!chosen) return Status::error("Invalid decorator '{}'.", name);
    decorators |= *chosen;
  }
  return {};
}

Status apply_rotation(std::string_view settings, LogFile::Rotation& rotation) {
  if (settings.empty()) return {};
  for (const std::string_view setting : split_unquoted(settings, ',')) {
    const std::vector<std::string_view> parts = split_unquoted(setting, '=');
    if (parts.front() == "foldmultilines") continue;
    const bool is_count = parts.front() == "filecount";
    const std::optional<uint64_t> value = parse_size(parts.back());
    if ((!is_count && parts.front() != "filesize") || !value || (is_count && *value > kMostFiles)) {
      return Status::error("Invalid option '{}' for log output.", setting);
    }
    (is_count ? rotation.count : rotation.bytes) = *value;
  }
  return {};
}

std::string_view without_prefix(std::string_view output) {
  consume(output, "file=");
  return output;
}

std::string file_name_of(std::string_view output) {
  output = without_prefix(output);
  std::string name;
  for (size_t i = 0; i < output.size(); ++i) {
    const std::string_view pair = output.substr(i, 2);
    if (pair == "%p" || pair == "%t") {
      name += pair == "%p" ? format("{}", getpid()) : time_for_file_name();
      ++i;
    } else if (output[i] != '"') {
      name += output[i];
    }
  }
  return name;
}

// The two streams are always the first two outputs.
void add_streams() {
  if (outputs.empty())
    outputs = {{"stdout", stdout, nullptr, kStandardSelection}, {"stderr", stderr}};
}

Output& standard_output() {
  add_streams();
  return outputs.front();
}

// Returns null if there is no such output yet.
Output* find_output(std::string_view name) {
  if (name.empty()) return &standard_output();
  add_streams();
  for (Output& output : outputs) {
    if (name == format("#{}", &output - outputs.data()) ||
        without_prefix(name) == without_prefix(output.name)) {
      return &output;
    }
  }
  return nullptr;
}

void collect_enabled_tags() {
  for (size_t level = 0; level < std::size(enabled_tags.at); ++level) {
    TagSet tags = 0;
    for (const Output& output : outputs) tags |= output.tags.at[level];
    store_relaxed(enabled_tags.at[level], tags);
  }
}

std::string describe_tags(TagSet tags, std::string_view suffix) {
  std::string text;
  for (unsigned tag = 0; tag < raw(LogTag::kCount); ++tag) {
    if ((tags & bit_of(static_cast<LogTag>(tag))) == 0) continue;
    std::string name{kTagNames[tag]};
    std::ranges::replace(name, ',', '+');
    text += format(",{}{}", name, suffix);
  }
  return text;
}

// The levels from "warning" on are of no interest here.
std::string describe_selection(const Selection& selection) {
  std::string text;
  TagSet listed = bit_of(LogTag::kJfrStartup);
  for (size_t level = 0; level <= raw(LogLevel::kInfo); ++level) {
    text += describe_tags(selection.at[level] & ~listed, format("={}", kLevelNames[level]));
    listed |= selection.at[level];
  }
  return text;
}

std::string describe_syntax() {
  return format(
      "Available log levels: off,error,warning,info,debug,trace\nAvailable log decorators: "
      "{}\nAvailable log tags: {}\n",
      names_of(~Decorators{0}), describe_tags(~TagSet{0}, "").substr(1));
}

}  // namespace

bool log_enabled(LogTag tag, LogLevel level) {
  return (load_relaxed(enabled_tags.at[raw(level)]) & bit_of(tag)) != 0;
}

void enable_log(LogTag tag) {
  const MutexLock lock{mutex};
  standard_output().tags.set(verbose_tags(tag), LogLevel::kInfo);
  collect_enabled_tags();
}

void disable_log(LogTag tag) {
  const MutexLock lock{mutex};
  standard_output().tags.set(verbose_tags(tag), LogLevel::kWarning);
  collect_enabled_tags();
}

bool log_is_verbose(LogTag tag) {
  const MutexLock lock{mutex};
  return (verbose_tags(tag) & ~standard_output().tags.at[raw(LogLevel::kInfo)]) == 0;
}

Status configure_log(std::string_view specification) {
  if (specification == "async" || specification.starts_with("async:")) return {};
  if (specification == "help") {
    print(stdout, "-Xlog[:selections[:output[:decorators[:filecount=N,filesize=N]]]]\n{}",
          describe_syntax());
    std::exit(0);
  }
  if (specification == "disable") {
    turn_logs_off();
    return {};
  }
  std::vector<std::string_view> parts = split_unquoted(specification, ':');
  parts.resize(4);
  return configure_log(LogSettings{parts[0], parts[1], parts[2], parts[3]});
}

// Nothing changes unless all of the settings are valid.
Status configure_log(const LogSettings& settings) {
  const MutexLock lock{mutex};
  Output* known = find_output(settings.output);
  if (known == nullptr && settings.output.starts_with('#')) {
    return Status::error("There is no output {}.", settings.output);
  }
  Output output = known != nullptr ? *known : Output{std::string{settings.output}};
  LogFile::Rotation rotation;
  Status status = apply_rotation(settings.output_options, rotation);
  if (status) status = apply_selections(settings.selections, output.tags);
  if (status) status = apply_decorators(settings.decorators, output.decorators);
  if (!status) return status;
  if (known == nullptr) {
    output.file = LogFile::open(file_name_of(output.name), rotation);
    if (output.file == nullptr) {
      const char* cause = std::strerror(errno);
      return Status::error("Could not open the log file '{}': {}", file_name_of(output.name),
                           cause);
    }
  }
  (known != nullptr ? *known : outputs.emplace_back()) = std::move(output);
  collect_enabled_tags();
  return {};
}

void turn_logs_off() {
  const MutexLock lock{mutex};
  add_streams();
  for (Output& output : outputs) output.tags = {};
  collect_enabled_tags();
}

void rotate_logs() {
  const MutexLock lock{mutex};
  for (const Output& output : outputs) {
    if (output.file != nullptr) output.file->rotate();
  }
}

std::string describe_logs() {
  const MutexLock lock{mutex};
  add_streams();
  std::string text = describe_syntax() + "Log output configuration:\n";
  for (const Output& output : outputs) {
    text += format(" #{}: {}{} all=off{} {}", &output - outputs.data(),
                   output.file != nullptr ? "file=" : "", without_prefix(output.name),
                   describe_selection(output.tags), names_of(output.decorators));
    if (output.file != nullptr) {
      const LogFile::Rotation rotation = output.file->rotation();
      text += format(" filecount={},filesize={}K", rotation.count, rotation.bytes / kKiB);
    }
    text += '\n';
  }
  return text;
}

void log_line(LogTag tag, std::string_view text, LogLevel level) {
  const MutexLock lock{mutex};
  add_streams();
  for (const Output& output : outputs) {
    if ((output.tags.at[raw(level)] & bit_of(tag)) == 0) continue;
    const std::string line =
        format("{}{}\n",
               decorations(output.decorators, kLevelNames[raw(level)], kTagNames[raw(tag)]), text);
    output.file != nullptr ? output.file->write(line) : write_text(output.stream, line);
  }
}

}  // namespace bromo
