// The bracketed fields at the start of a line of the log.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bromo {

using Decorators = uint32_t;  // A set.

// Uptime, level and tags.
extern const Decorators kDefaultDecorators;

// By its long or its short name. "none" is the empty set.
std::optional<Decorators> decorator_named(std::string_view name);
// Separated by commas.
std::string names_of(Decorators decorators);

std::string decorations(Decorators decorators, std::string_view level, std::string_view tags);

// What "%t" stands for.
std::string time_for_file_name();
// Such as "2030-01-31 23:59:59".
std::string local_time();

}  // namespace bromo
