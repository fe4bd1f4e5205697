// The little text handling that options need.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bromo {

// Leaves out empty parts.
std::vector<std::string_view> split(std::string_view text, char separator);

// Removes `prefix` from `text`, if it is there.
bool consume(std::string_view& text, std::string_view prefix);

// Parses a number with an optional suffix k, m, g or t.
std::optional<uint64_t> parse_size(std::string_view text);

// Replaces each "%p" with the id of the process, and "%%" with "%".
std::string with_process_id(std::string_view pattern);

std::optional<std::string> read_file(const std::string& path);

// Splits at white space outside single or double quotes, and drops the quotes. Returns nullopt if a
// quote is left open.
std::optional<std::vector<std::string>> split_words(std::string_view text);

// Returns the Levenshtein distance between the two texts, ignoring case.
size_t edit_distance(std::string_view from, std::string_view to);

// Returns a second line for an error message, "Did you mean ...?", or nothing if no known name is
// close.
std::string suggest_nearest(std::string_view name, const std::vector<std::string_view>& known);

}  // namespace bromo
