// The bracketed fields at the start of a line of the log.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bromo {

using Decorators = uint32_t;  // A bit set.

// Uptime, level and tags.
extern const Decorators kDefaultDecorators;

// Looks a decorator up by its long or short name. "none" is the empty set.
std::optional<Decorators> decorator_named(std::string_view name);
// Returns the decorators' names, separated by commas.
std::string names_of(Decorators decorators);

std::string decorations(Decorators decorators, std::string_view level, std::string_view tags);

// Returns the text that replaces "%t" in a log file's name.
std::string time_for_file_name();
// Returns the local time, such as "2030-01-31 23:59:59".
std::string local_time();

}  // namespace bromo
