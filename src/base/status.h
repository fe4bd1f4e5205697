// The outcome of a step that can fail outside Java code, where no exception can be thrown.
#pragma once

#include <optional>
#include <string>

#include "base/format.h"

namespace bromo {

// Converts to true on success, which is also the default.
class [[nodiscard]] Status {
 public:
  Status() = default;

  template <typename... Args>
  static Status error(FormatString<Args...> pattern, const Args&... args) {
    return Status{format_text(pattern, fmt::make_format_args(args...))};
  }

  explicit operator bool() const { return !message_; }
  // The error's message, for the user.
  const std::string& message() const { return *message_; }

 private:
  explicit Status(std::string message) : message_{std::move(message)} {}

  std::optional<std::string> message_;
};

}  // namespace bromo
