#include "base/log/log_decorators.h"

#include <unistd.h>

#include <climits>
#include <ctime>

#include "base/format.h"
#include "base/os/os.h"

namespace bromo {
namespace {

std::string calendar_time(int64_t nanos, const char* pattern, bool is_utc) {
  const time_t seconds = nanos / os::kNanosPerSecond;
  tm fields{};
  is_utc ? gmtime_r(&seconds, &fields) : localtime_r(&seconds, &fields);
  char text[64];
  return {text, strftime(text, sizeof text, pattern, &fields)};
}

template <bool kIsUtc>
std::string timestamp() {
  const int64_t now = os::wall_clock_nanos();
  return format("{}.{:03}{}", calendar_time(now, "%FT%T", kIsUtc),
                now % os::kNanosPerSecond / os::kNanosPerMilli, calendar_time(now, "%z", kIsUtc));
}

std::string host_name() {
  char name[HOST_NAME_MAX + 1] = "";
  gethostname(name, HOST_NAME_MAX);
  return name;
}

struct Decorator {
  std::string_view name;
  std::string_view short_name;
  std::string (*text)();  // Null for the tags.
};

constexpr Decorator kDecorators[] = {
    {"time", "t", timestamp<false>},
    {"utctime", "utc", timestamp<true>},
    {"uptime", "u",
     [] { return format("{:.3f}s", static_cast<double>(os::nanos_since_start()) / 1e9); }},
    {"timemillis", "tm",
     [] { return format("{}ms", os::wall_clock_nanos() / os::kNanosPerMilli); }},
    {"uptimemillis", "um",
     [] { return format("{}ms", os::nanos_since_start() / os::kNanosPerMilli); }},
    {"timenanos", "tn", [] { return format("{}ns", os::monotonic_nanos()); }},
    {"uptimenanos", "un", [] { return format("{}ns", os::nanos_since_start()); }},
    {"hostname", "hn", host_name},
    {"pid", "p", [] { return format("{}", getpid()); }},
    {"tid", "ti", [] { return format("{}", gettid()); }},
    {"level", "l", nullptr},
    {"tags", "tg", nullptr},
};

constexpr std::optional<Decorators> find(std::string_view name) {
  for (const Decorator& each : kDecorators) {
    if (name == each.name || name == each.short_name) return 1U << (&each - kDecorators);
  }
  return std::nullopt;
}

}  // namespace

constexpr Decorators kDefaultDecorators = *find("uptime") | *find("level") | *find("tags");

std::optional<Decorators> decorator_named(std::string_view name) {
  return name == "none" ? 0 : find(name);
}

std::string names_of(Decorators decorators) {
  std::string text;
  for (const Decorator& each : kDecorators) {
    if ((decorators >> (&each - kDecorators) & 1) != 0) text += format(",{}", each.name);
  }
  return text.empty() ? "none" : text.substr(1);
}

std::string decorations(Decorators decorators, std::string_view level, std::string_view tags) {
  std::string text;
  for (const Decorator& each : kDecorators) {
    if ((decorators >> (&each - kDecorators) & 1) == 0) continue;
    text +=
        format("[{}]", each.text != nullptr
                           ? each.text()
                           : std::string{each.name == std::string_view{"level"} ? level : tags});
  }
  return text.empty() ? text : text + ' ';
}

std::string time_for_file_name() {
  return calendar_time(os::wall_clock_nanos(), "%F_%H-%M-%S", false);
}

std::string local_time() { return calendar_time(os::wall_clock_nanos(), "%F %T", false); }

}  // namespace bromo
