// The log that `-Xlog` turns on.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/format.h"
#include "base/status.h"

namespace bromo {

enum class LogTag : uint8_t {
  kClassLoad,
  kClassLoadCause,
  kClassInit,
  kClassUnload,
  kExceptions,
  kGc,
  kGcInit,
  kGcStart,
  kGcHeap,
  kGcHeapExit,
  kGcMetaspace,
  kGcCpu,
  kGcPause,
  kGcWork,
  kJit,
  kInlining,
  kDeoptimization,
  kRefMaps,
  kSafepoint,
  kStartup,
  kJniResolve,
  kModuleLoad,
  kCache,
  kJfr,
  kJfrDcmd,
  kJfrEvent,
  kJfrMetadata,
  kJfrMethodTrace,
  kJfrPeriodic,
  kJfrSetting,
  kJfrStart,
  kJfrStartup,
  kJfrSystem,
  kJfrSystemBytecode,
  kJfrSystemEvent,
  kJfrSystemMetadata,
  kJfrSystemParser,
  kJfrSystemPeriodic,
  kJfrSystemSampling,
  kJfrSystemSetting,
  kJfrSystemStreaming,
  kJfrSystemThrottle,
  kCount,
};

// Only Flight Recorder logs at any other level than kInfo.
enum class LogLevel : uint8_t { kTrace, kDebug, kInfo, kWarning, kError, kOff };

bool log_enabled(LogTag tag, LogLevel level = LogLevel::kInfo);
// These three functions concern only logging to standard output, as the -verbose options do.
void enable_log(LogTag tag);
void disable_log(LogTag tag);
bool log_is_verbose(LogTag tag);

// Applies the text that follows `-Xlog:`.
Status configure_log(std::string_view specification);

// An `-Xlog` specification, part by part. Any thread may call the next four functions at any time.
struct LogSettings {
  std::string_view selections;
  std::string_view output;
  std::string_view decorators;
  std::string_view output_options;
};
Status configure_log(const LogSettings& settings);
void turn_logs_off();
// Starts each file anew, if it has older ones to move to.
void rotate_logs();
// The tags and decorators that there are, and what goes to each output.
std::string describe_logs();

void log_line(LogTag tag, std::string_view text, LogLevel level = LogLevel::kInfo);

template <typename... Args>
void log(LogTag tag, FormatString<Args...> pattern, const Args&... args) {
  if (log_enabled(tag)) log_line(tag, format_text(pattern, fmt::make_format_args(args...)));
}

}  // namespace bromo
