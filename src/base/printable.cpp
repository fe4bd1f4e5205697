#include "base/printable.h"

#include <bit>

#include "base/format.h"

namespace bromo {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

// Consumes one UTF-8 sequence, which may be overlong or half of a surrogate pair.
char32_t take_sequence(std::string_view& text) {
  const auto first = static_cast<uint8_t>(text[0]);
  text.remove_prefix(1);
  const int length = std::countl_one(first);
  if (length == 0) return first;
  if (length == 1 || length > 4) return kReplacement;
  char32_t character = first & (0x7F >> length);
  for (int i = 1; i < length; ++i) {
    if (text.empty() || (text[0] & 0xC0) != 0x80) return kReplacement;
    character = character << 6 | (text[0] & 0x3F);
    text.remove_prefix(1);
  }
  return character <= 0x10FFFF ? character : kReplacement;
}

char32_t take_character(std::string_view& text) {
  const char32_t first = take_sequence(text);
  if ((first & ~0x7FF) != 0xD800) return first;
  std::string_view rest = text;
  const char32_t second = rest.empty() ? 0 : take_sequence(rest);
  if (first >= 0xDC00 || (second & ~0x3FF) != 0xDC00) return kReplacement;
  text = rest;
  return 0x10000 + ((first & 0x3FF) << 10) + (second & 0x3FF);
}

void append(std::string& text, char32_t character) {
  if (character < 0x80) return text.push_back(static_cast<char>(character));
  int rest = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  text.push_back(static_cast<char>(0xFF80 >> rest | character >> (6 * rest)));
  while (rest-- > 0) text.push_back(static_cast<char>(0x80 | (character >> (6 * rest) & 0x3F)));
}

// Whether `c` is a control character, or one that breaks the line or reverses its direction.
bool is_command(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

std::string to_standard_utf8(std::string_view text) {
  std::string result;
  while (!text.empty()) append(result, take_character(text));
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const char32_t character = take_character(text);
    if (is_command(character)) {
      result += format("\\u{:04x}", uint32_t{character});
    } else {
      append(result, character);
    }
  }
  return result;
}

}  // namespace bromo
