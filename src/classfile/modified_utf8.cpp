// Checking, decoding and encoding modified UTF-8.
#include "classfile/modified_utf8.h"

namespace bromo::classfile {
namespace {

struct Decoded {
  char16_t unit;
  uint32_t length;
};

bool is_ascii_unit(uint32_t unit) { return unit - 1 < 0x7F; }

uint32_t encoded_length(uint32_t unit) {
  if (is_ascii_unit(unit)) return 1;
  return unit < 0x800 ? 2 : 3;
}

Decoded decode_at(std::string_view text, size_t at) {
  const auto byte = [&](size_t i) -> uint32_t {
    return at + i < text.size() ? static_cast<uint8_t>(text[at + i]) : 0;
  };
  const auto continues = [&](size_t i) { return (byte(i) & 0xC0) == 0x80; };
  const uint32_t first = byte(0);
  if ((first & 0xE0) == 0xC0 && continues(1)) {
    return {static_cast<char16_t>((first & 0x1F) << 6 | (byte(1) & 0x3F)), 2};
  }
  if ((first & 0xF0) == 0xE0 && continues(1) && continues(2)) {
    return {static_cast<char16_t>(first << 12 | (byte(1) & 0x3F) << 6 | (byte(2) & 0x3F)), 3};
  }
  return {static_cast<char16_t>(first), 1};
}

template <typename Units>
size_t total_length(Units units) {
  size_t length = 0;
  for (const uint32_t unit : units) length += encoded_length(unit);
  return length;
}

template <typename Units>
char* encode(Units units, char* out) {
  for (const uint32_t unit : units) {
    const uint32_t length = encoded_length(unit);
    if (length == 1) {
      *out++ = static_cast<char>(unit);
      continue;
    }
    if (length == 3) *out++ = static_cast<char>(0xE0 | unit >> 12);
    *out++ = static_cast<char>((length == 3 ? 0x80 : 0xC0) | (unit >> 6 & 0x3F));
    *out++ = static_cast<char>(0x80 | (unit & 0x3F));
  }
  return out;
}

template <typename Units>
std::string encode_to_string(Units units) {
  std::string text(total_length(units), '\0');
  encode(units, text.data());
  return text;
}

}  // namespace

bool is_ascii(std::string_view text) {
  // Has no early exit, so that it is vectorized. Zero, and only zero, borrows into the top bit.
  uint8_t seen = 0;
  for (const char c : text) seen |= static_cast<uint8_t>(c | (c - 1));
  return seen < 0x80;
}

bool is_valid_modified_utf8(std::string_view text, Overlong overlong) {
  if (is_ascii(text)) return true;
  for (size_t at = 0; at < text.size();) {
    const auto [unit, length] = decode_at(text, at);
    const uint32_t needed = encoded_length(unit);
    if (length < needed || (length > needed && overlong == Overlong::kRejected)) return false;
    at += length;
  }
  return true;
}

size_t utf16_length(std::string_view text) {
  if (is_ascii(text)) return text.size();
  size_t count = 0;
  for (size_t at = 0; at < text.size(); at += decode_at(text, at).length) ++count;
  return count;
}

void decode_modified_utf8(std::string_view text, char16_t* out) {
  for (size_t at = 0; at < text.size();) {
    const auto [unit, length] = decode_at(text, at);
    *out++ = unit;
    at += length;
  }
}

std::u16string to_utf16(std::string_view text) {
  std::u16string units(utf16_length(text), u'\0');
  decode_modified_utf8(text, units.data());
  return units;
}

size_t modified_utf8_length(std::u16string_view text) { return total_length(text); }
size_t modified_utf8_length(std::span<const uint8_t> latin1) { return total_length(latin1); }
char* encode_modified_utf8(std::u16string_view text, char* out) { return encode(text, out); }
char* encode_modified_utf8(std::span<const uint8_t> latin1, char* out) {
  return encode(latin1, out);
}
std::string to_modified_utf8(std::u16string_view text) { return encode_to_string(text); }
std::string to_modified_utf8(std::span<const uint8_t> latin1) { return encode_to_string(latin1); }

}  // namespace bromo::classfile
