// Stopping the VM when one of its own invariants is broken.
#pragma once

#include <string_view>

#include "base/format.h"

namespace bromo {

inline constexpr bool kAssertions = BROMO_ASSERTIONS;

// Prints the message, runs the crash reporter and aborts.
[[noreturn]] void fatal_error(std::string_view message);
[[noreturn]] void check_failed(const char* condition, const char* file, int line);

template <typename... Args>
[[noreturn]] void fatal(FormatString<Args...> pattern, const Args&... args) {
  fatal_error(format_text(pattern, fmt::make_format_args(args...)));
}

// Exits because the system has refused memory that the VM cannot do without. That is no fault of
// the VM's, so there is a message and no crash report.
[[noreturn]] void exit_for_lack_of_memory(const char* purpose);

// Sets the function that `fatal_error` calls, once, before the process aborts.
void set_crash_reporter(void (*reporter)(std::string_view message));

}  // namespace bromo

// Evaluated in every build.
#define BROMO_CHECK(...)                                  \
  (__builtin_expect(static_cast<bool>(__VA_ARGS__), true) \
       ? static_cast<void>(0)                             \
       : ::bromo::check_failed(#__VA_ARGS__, __FILE_NAME__, __LINE__))

// Evaluated only in builds with assertions, but always compiled.
#define BROMO_ASSERT(...) (::bromo::kAssertions ? BROMO_CHECK(__VA_ARGS__) : static_cast<void>(0))

#define BROMO_UNREACHABLE() ::bromo::check_failed("unreachable", __FILE_NAME__, __LINE__)
