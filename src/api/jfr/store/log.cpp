#include "api/jfr/store/log.h"

#include "api/jfr/store/library.h"
#include "base/log/log.h"
#include "base/printable.h"
#include "base/text.h"
#include "heap/roots/root_table.h"

namespace bromo::jfr {
namespace {

// By the library's numbers.
constexpr LogTag kTags[] = {
    LogTag::kJfr,
    LogTag::kJfrSystem,
    LogTag::kJfrSystemEvent,
    LogTag::kJfrSystemSetting,
    LogTag::kJfrSystemBytecode,
    LogTag::kJfrSystemParser,
    LogTag::kJfrSystemMetadata,
    LogTag::kJfrSystemStreaming,
    LogTag::kJfrSystemThrottle,
    LogTag::kJfrSystemPeriodic,
    LogTag::kJfrSystemSampling,
    LogTag::kJfrPeriodic,
    LogTag::kJfrMetadata,
    LogTag::kJfrEvent,
    LogTag::kJfrSetting,
    LogTag::kJfrDcmd,
    LogTag::kJfrStart,
    LogTag::kJfrMethodTrace,
};
constexpr LogLevel kLevels[] = {LogLevel::kTrace, LogLevel::kDebug, LogLevel::kInfo,
                                LogLevel::kWarning, LogLevel::kError};  // From 1.

constinit heap::GlobalRoot subscribers[std::size(kTags)];

// A tag that is newer than the table counts as the first.
LogTag tag_numbered(size_t number) { return kTags[number < std::size(kTags) ? number : 0]; }

void write(LogTag tag, int32_t level, std::string_view text) {
  log_line(tag, text, kLevels[std::clamp<size_t>(level, 1, std::size(kLevels)) - 1]);
}

void update(Ref subscriber, LogTag tag) {
  const auto* lowest =
      std::ranges::find_if(kLevels, [&](LogLevel level) { return log_enabled(tag, level); });
  store_release(subscriber.field<int32_t>(field_named(class_of(subscriber), "tagSetLevel").offset),
                static_cast<int32_t>(lowest - kLevels + 1));
}

}  // namespace

void log_error(std::string_view text) { log_line(LogTag::kJfr, text, LogLevel::kError); }
void log_warning(std::string_view text) { log_line(LogTag::kJfr, text, LogLevel::kWarning); }

void log_startup(std::string_view lines) {
  for (const std::string_view line : split(lines, '\n')) log_line(LogTag::kJfrStartup, line);
}

void log_for_library(int32_t tags, int32_t level, std::string_view text) {
  write(tag_numbered(tags), level, text);
}

void log_event(int32_t level, std::span<const std::string> lines, bool is_system) {
  for (const std::string& line : lines)
    write(is_system ? LogTag::kJfrSystemEvent : LogTag::kJfrEvent, level, to_standard_utf8(line));
}

void subscribe_to_log(Thread& /*thread*/, Handle log_tag, int32_t tags) {
  if (static_cast<size_t>(tags) < std::size(kTags)) subscribers[tags].set(log_tag);
  update(log_tag.peek(), tag_numbered(tags));
}

void update_subscribers() {
  for (size_t i = 0; i < std::size(kTags); ++i) {
    if (const Handle each = subscribers[i].get(); !each.is_null()) update(each.peek(), kTags[i]);
  }
}

}  // namespace bromo::jfr
