// `-Xlog[:selections[:output[:decorators[:output options]]]]`, in HotSpot's syntax.
#include "base/log.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <vector>

#include "base/units.h"

namespace bromo {
namespace {

using TagSet = uint32_t;
constexpr TagSet bit_of(LogTag tag) { return TagSet{1} << raw(tag); }

// In the order of LogTag.
constexpr std::string_view kTagNames[] = {
    "class,load", "class,init",   "class,unload",   "exceptions", "gc",
    "jit",        "jit,inlining", "deoptimization", "refmaps",    "safepoint",
    "startup",    "jni,resolve",  "module,load",
};
static_assert(std::size(kTagNames) == raw(LogTag::kCount));

// Every line that Bromo logs is at the level "info".
constexpr std::string_view kQuietLevels = "off,error,warning";
constexpr std::string_view kTalkativeLevels = "info,debug,trace";

enum Decorator : uint8_t { kTime, kUtcTime, kUptime, kProcess, kThread, kLevel, kTags };
constexpr std::string_view kDecoratorNames[] = {
    "time,t,timemillis,tm,timenanos,tn",
    "utctime,utc",
    "uptime,u,uptimemillis,um,uptimenanos,un",
    "pid,p",
    "tid,ti",
    "level,l",
    "tags,tg",
};
constexpr std::string_view kUndecorated = "none,hostname,hn";

struct Output {
  std::string name;
  std::FILE* stream;
  Output* next;
  TagSet tags = 0;
  unsigned decorators = 1U << kUptime | 1U << kLevel | 1U << kTags;
};

Output* outputs = nullptr;  // Never freed: daemon threads log during exit.
TagSet enabled_tags = 0;

double monotonic_seconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

double seconds_since_first_use() {
  static const double start = monotonic_seconds();
  return monotonic_seconds() - start;
}

// A separator between double quotes is text.
std::vector<std::string_view> split(std::string_view text, char separator) {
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

bool list_has(std::string_view list, std::string_view word) {
  for (const std::string_view item : split(list, ',')) {
    if (item == word) return true;
  }
  return false;
}

std::string clock_text(const char* pattern, bool utc) {
  const time_t now = time(nullptr);
  tm fields{};
  utc ? gmtime_r(&now, &fields) : localtime_r(&now, &fields);
  char text[64];
  return {text, strftime(text, sizeof text, pattern, &fields)};
}

// "gc" or "class+load" selects that tag; "class*" selects all that include these words. A
// selection of HotSpot's that Bromo has no lines for selects nothing.
TagSet tags_selected_by(std::string_view selection) {
  const bool wildcard = selection.ends_with('*');
  if (wildcard) selection.remove_suffix(1);
  const std::vector<std::string_view> words = split(selection, '+');
  TagSet selected = 0;
  for (unsigned tag = 0; tag < raw(LogTag::kCount); ++tag) {
    bool matches = wildcard || words.size() == split(kTagNames[tag], ',').size();
    for (const std::string_view word : words) matches = matches && list_has(kTagNames[tag], word);
    if (matches || selection == "all") selected |= bit_of(static_cast<LogTag>(tag));
  }
  return selected;
}

std::string apply_selections(std::string_view selections, Output& output) {
  for (const std::string_view selection : split(selections.empty() ? "all" : selections, ',')) {
    const std::vector<std::string_view> parts = split(selection, '=');
    const std::string_view level = parts.size() > 1 ? parts.back() : "info";
    if (list_has(kTalkativeLevels, level)) {
      output.tags |= tags_selected_by(parts.front());
    } else if (list_has(kQuietLevels, level)) {
      output.tags &= ~tags_selected_by(parts.front());
    } else {
      return format("Invalid level '{}' in log selection.", level);
    }
  }
  return {};
}

std::string apply_decorators(std::string_view names, Output& output) {
  if (names.empty()) return {};
  output.decorators = 0;
  for (const std::string_view name : split(names, ',')) {
    unsigned chosen = 0;
    for (unsigned decorator = 0; decorator < std::size(kDecoratorNames); ++decorator) {
      if (list_has(kDecoratorNames[decorator], name)) chosen = 1U << decorator;
    }
    if (chosen == 0 && !list_has(kUndecorated, name)) {
      return format("Invalid decorator '{}'.", name);
    }
    output.decorators |= chosen;
  }
  return {};
}

std::string file_name_of(std::string_view output) {
  if (output.starts_with("file=")) output.remove_prefix(std::strlen("file="));
  std::string name;
  for (size_t i = 0; i < output.size(); ++i) {
    const std::string_view pair = output.substr(i, 2);
    if (pair == "%p" || pair == "%t") {
      name += pair == "%p" ? format("{}", getpid()) : clock_text("%F_%H-%M-%S", false);
      ++i;
    } else if (output[i] != '"') {
      name += output[i];
    }
  }
  return name;
}

// Null, with errno set, if the file cannot be opened.
Output* output_named(std::string_view name) {
  if (name.empty()) name = "stdout";
  for (Output* output = outputs; output != nullptr; output = output->next) {
    if (output->name == name) return output;
  }
  // Appending, so that a restart never loses the log of the run that failed.
  std::FILE* stream = name == "stdout"   ? stdout
                      : name == "stderr" ? stderr
                                         : std::fopen(file_name_of(name).c_str(), "ae");
  if (stream == nullptr) return nullptr;
  seconds_since_first_use();
  outputs = new Output{std::string{name}, stream, outputs};
  return outputs;
}

std::string decorations(unsigned decorators, LogTag tag) {
  const auto has = [&](Decorator decorator) { return (decorators >> decorator & 1) != 0; };
  std::string text;
  if (has(kTime)) text += clock_text("[%FT%T%z]", false);
  if (has(kUtcTime)) text += clock_text("[%FT%T+0000]", true);
  if (has(kUptime)) text += format("[{:.3f}s]", seconds_since_first_use());
  if (has(kProcess)) text += format("[{}]", getpid());
  if (has(kThread)) text += format("[{}]", gettid());
  if (has(kLevel)) text += "[info]";
  if (has(kTags)) text += format("[{}]", kTagNames[raw(tag)]);
  return text.empty() ? text : text + ' ';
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
  output_named("stdout")->tags |= bit_of(tag);
  collect_enabled_tags();
}

void disable_log(LogTag tag) {
  output_named("stdout")->tags &= ~bit_of(tag);
  collect_enabled_tags();
}

std::string configure_log(std::string_view specification) {
  if (specification == "async" || specification.starts_with("async:")) return {};
  std::string complaint;
  if (specification == "disable") {
    for (Output* output = outputs; output != nullptr; output = output->next) output->tags = 0;
  } else {
    std::vector<std::string_view> parts = split(specification, ':');
    parts.resize(3);  // The fourth part sets file rotation, which Bromo leaves to the system.
    Output* output = output_named(parts[1]);
    if (output == nullptr) {
      const char* cause = strerrordesc_np(errno);
      return format("Could not open the log file '{}': {}", file_name_of(parts[1]), cause);
    }
    complaint = apply_selections(parts[0], *output);
    if (complaint.empty()) complaint = apply_decorators(parts[2], *output);
  }
  collect_enabled_tags();
  return complaint;
}

void log_line(LogTag tag, std::string_view text) {
  for (const Output* output = outputs; output != nullptr; output = output->next) {
    if ((output->tags & bit_of(tag)) == 0) continue;
    print(output->stream, "{}{}\n", decorations(output->decorators, tag), text);
  }
}

}  // namespace bromo
