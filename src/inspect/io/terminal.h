// What the command says on standard error, and how it gives up.
#pragma once

#include <span>
#include <string>

#include "base/format.h"

namespace bromo::inspect {

// Prints the message and exits. The system then lets go of a process that was being held.
[[noreturn]] void fail_with(std::string_view message);

template <typename... Args>
[[noreturn]] void fail(FormatString<Args...> pattern, const Args&... args) {
  fail_with(format_text(pattern, fmt::make_format_args(args...)));
}

void warn(std::string_view message);
void warn(std::span<const std::string> messages);

// The file goes if the command fails or is interrupted.
void remove_on_failure(std::string path);

// One line that changes in place, and only on a terminal. A `total` of 0 is not known.
void show_progress(std::string_view step, size_t done, size_t total);
void clear_progress();

}  // namespace bromo::inspect
