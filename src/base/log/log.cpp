// `-Xlog[:selections[:output[:decorators[:output options]]]]`, in HotSpot's syntax.
#include "base/log/log.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "base/log/log_decorators.h"
#include "base/log/log_file.h"
#include "base/mutex.h"
#include "base/text.h"
#include "base/units.h"

namespace bromo {
namespace {

using TagSet = uint32_t;
constexpr TagSet bit_of(LogTag tag) { return TagSet{1} << raw(tag); }

// In the order of LogTag.
constexpr std::string_view kTagNames[] = {
    "class,load", "class,load,cause", "class,init", "class,unload", "exceptions",
    "gc",         "gc,phases",        "jit",        "jit,inlining", "deoptimization",
    "refmaps",    "safepoint",        "startup",    "jni,resolve",  "module,load",
    "cache",
};
static_assert(std::size(kTagNames) == raw(LogTag::kCount));

// Every line that Bromo logs is at the level "info".
constexpr std::string_view kQuietLevels = "off,error,warning";
constexpr std::string_view kTalkativeLevels = "info,debug,trace";

constexpr uint64_t kMostFiles = 1000;

struct Output {
  std::string name;
  std::FILE* stream;  // One of these two is null.
  LogFile* file;
  Output* next;
  TagSet tags = 0;
  Decorators decorators = kDefaultDecorators;
};

Output* outputs = nullptr;  // Never freed: daemon threads log during exit.
constinit Mutex writing_mutex;
TagSet enabled_tags = 0;

// A separator between double quotes is text.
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

// As -verbose:class means "class+load*", but -verbose:gc only "gc".
TagSet verbose_tags(LogTag tag) {
  return bit_of(tag) | (tag == LogTag::kClassLoad ? bit_of(LogTag::kClassLoadCause) : 0);
}

Status apply_selections(std::string_view selections, Output& output) {
  const std::string lowered = to_lower_case(selections.empty() ? "all" : selections);
  for (const std::string_view selection : split_unquoted(lowered, ',')) {
    const std::vector<std::string_view> parts = split_unquoted(selection, '=');
    const std::string_view level = parts.size() > 1 ? parts.back() : "info";
    if (list_has(kTalkativeLevels, level)) {
      output.tags |= tags_selected_by(parts.front());
    } else if (list_has(kQuietLevels, level)) {
      output.tags &= ~tags_selected_by(parts.front());
    } else {
      return Status::error("Invalid level '{}' in log selection.", level);
    }
  }
  return {};
}

Status apply_decorators(std::string_view names, Output& output) {
  if (names.empty()) return {};
  output.decorators = 0;
  for (const std::string_view name : split_unquoted(names, ',')) {
    const std::optional<Decorators> chosen = decorator_named(to_lower_case(name));
    if (!chosen) return Status::error("Invalid decorator '{}'.", name);
    output.decorators |= *chosen;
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

std::string file_name_of(std::string_view output) {
  if (output.starts_with("file=")) output.remove_prefix(std::strlen("file="));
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

// Null, with errno set, if the file cannot be opened.
Output* output_named(std::string_view name, LogFile::Rotation rotation = {}) {
  if (name.empty() || name == "#0") name = "stdout";
  if (name == "#1") name = "stderr";
  for (Output* output = outputs; output != nullptr; output = output->next) {
    if (output->name == name) return output;
  }
  std::FILE* stream = name == "stdout" ? stdout : name == "stderr" ? stderr : nullptr;
  LogFile* file = stream == nullptr ? LogFile::open(file_name_of(name), rotation) : nullptr;
  if (stream == nullptr && file == nullptr) return nullptr;
  outputs = new Output{std::string{name}, stream, file, outputs};
  return outputs;
}

void collect_enabled_tags() {
  TagSet tags = 0;
  for (const Output* output = outputs; output != nullptr; output = output->next) {
    tags |= output->tags;
  }
  enabled_tags = tags;
}

}  // namespace

bool log_enabled(LogTag tag) { return (enabled_tags & bit_of(tag)) != 0; }

void enable_log(LogTag tag) {
  output_named("stdout")->tags |= verbose_tags(tag);
  collect_enabled_tags();
}

void disable_log(LogTag tag) {
  output_named("stdout")->tags &= ~verbose_tags(tag);
  collect_enabled_tags();
}

bool log_is_verbose(LogTag tag) { return (verbose_tags(tag) & ~output_named("stdout")->tags) == 0; }

Status configure_log(std::string_view specification) {
  if (specification == "async" || specification.starts_with("async:")) return {};
  if (specification == "help") {
    print(stdout, "-Xlog[:selections[:output[:decorators[:filecount=N,filesize=N]]]]\nTags:");
    for (const std::string_view name : kTagNames) print(stdout, " [{}]", name);
    print(stdout, "\n");
    std::exit(0);
  }
  Status status;
  if (specification == "disable") {
    for (Output* output = outputs; output != nullptr; output = output->next) output->tags = 0;
  } else {
    std::vector<std::string_view> parts = split_unquoted(specification, ':');
    parts.resize(4);
    LogFile::Rotation rotation;
    status = apply_rotation(parts[3], rotation);
    if (!status) return status;
    Output* output = output_named(parts[1], rotation);
    if (output == nullptr) {
      const char* cause = std::strerror(errno);
      return Status::error("Could not open the log file '{}': {}", file_name_of(parts[1]), cause);
    }
    status = apply_selections(parts[0], *output);
    if (status) status = apply_decorators(parts[2], *output);
  }
  collect_enabled_tags();
  return status;
}

void log_line(LogTag tag, std::string_view text) {
  for (const Output* output = outputs; output != nullptr; output = output->next) {
    if ((output->tags & bit_of(tag)) == 0) continue;
    const std::string line =
        format("{}{}\n", decorations(output->decorators, kTagNames[raw(tag)]), text);
    const MutexLock lock{writing_mutex};
    output->file != nullptr ? output->file->write(line) : write_text(output->stream, line);
  }
}

}  // namespace bromo
