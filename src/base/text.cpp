#include "base/text.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdio>

namespace bromo {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    if (end > 0) parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<uint64_t> parse_size(std::string_view text) {
  const int base = consume(text, "0x") || consume(text, "0X") ? 16 : 10;
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc{}) return std::nullopt;
  const std::string_view unit = text.substr(end - text.data());
  if (unit.empty()) return number;
  const size_t position = std::string_view{"kKmMgGtT"}.find(unit[0]);
  if (unit.size() > 1 || position == std::string_view::npos) return std::nullopt;
  const size_t shift = 10 * (position / 2 + 1);
  if (number > UINT64_MAX >> shift) return std::nullopt;
  return number << shift;
}

std::string with_process_id(std::string_view pattern) {
  std::string text;
  while (!pattern.empty()) {
    if (consume(pattern, "%p")) {
      text += std::to_string(getpid());
    } else {
      text += pattern.front();
      pattern.remove_prefix(pattern.starts_with("%%") ? 2 : 1);
    }
  }
  return text;
}

std::optional<std::string> read_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return std::nullopt;
  std::string text;
  char buffer[4096];
  while (std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(buffer, std::fread(buffer, 1, sizeof buffer, file));
  }
  const bool failed = std::ferror(file) != 0;
  std::fclose(file);
  return failed ? std::nullopt : std::optional{text};
}

std::optional<std::vector<std::string>> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (const char next : text) {
    if (open_quote == 0 && std::isspace(static_cast<unsigned char>(next)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (next == open_quote) {
      open_quote = 0;
    } else if (open_quote == 0 && (next == '"' || next == '\'')) {
      open_quote = next;
    } else {
      words.back() += next;
    }
  }
  return open_quote == 0 ? std::optional{words} : std::nullopt;
}

size_t edit_distance(std::string_view from, std::string_view to) {
  const auto folded = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  std::vector<size_t> row(to.size() + 1);
  for (size_t j = 0; j < row.size(); ++j) row[j] = j;
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (folded(letter) == folded(to[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string suggest_nearest(std::string_view name, const std::vector<std::string_view>& known) {
  std::string suggestion;
  size_t too_far = name.size() / 3 + 1;
  for (const std::string_view other : known) {
    // The edit distance is at least the difference in length, and takes far longer to compute.
    if (std::max(name.size(), other.size()) - std::min(name.size(), other.size()) >= too_far)
      continue;
    if (const size_t distance = edit_distance(name, other); distance < too_far) {
      too_far = distance;
      suggestion = "\nDid you mean '" + std::string{other} + "'?";
    }
  }
  return suggestion;
}

}  // namespace bromo
