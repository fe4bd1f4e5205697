// Text from a Java program, made fit to show. It may be in standard or in modified UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace bromo {

// Returns standard UTF-8, with U+FFFD for whatever is malformed.
std::string to_standard_utf8(std::string_view text);

// Returns standard UTF-8 on one line, with \uXXXX for each character that could command a terminal.
std::string printable(std::string_view text);

}  // namespace bromo
