// Text formatting with {fmt}'s syntax. Only format.cpp compiles the library's heavy half.
#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <string>
#include <string_view>

namespace bromo {

template <typename... Args>
using FormatString = fmt::format_string<const Args&...>;

std::string format_text(fmt::string_view pattern, fmt::format_args args);

// Writes and flushes, so that the VM's output keeps its order with the program's.
void write_text(std::FILE* stream, std::string_view text);

template <typename... Args>
std::string format(FormatString<Args...> pattern, const Args&... args) {
  return format_text(pattern, fmt::make_format_args(args...));
}

template <typename... Args>
void print(std::FILE* stream, FormatString<Args...> pattern, const Args&... args) {
  write_text(stream, format_text(pattern, fmt::make_format_args(args...)));
}

}  // namespace bromo
