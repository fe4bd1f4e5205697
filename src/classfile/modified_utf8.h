// The text encoding of class files and JNI (JVMS 4.4.7).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace bromo::classfile {

// Files older than Java 1.4 may spell a character with more bytes than it needs.
enum class Overlong : uint8_t { kRejected, kAllowed };

bool is_valid_modified_utf8(std::string_view text, Overlong overlong = Overlong::kRejected);

// Whether each byte is a character from 1 to 127, so that the text is its own Latin-1 form.
bool is_ascii(std::string_view text);

// Decoding accepts any bytes, as JNI must: a byte that starts no sequence stands for itself.
size_t utf16_length(std::string_view text);
// `out` has room for `utf16_length(text)` units.
void decode_modified_utf8(std::string_view text, char16_t* out);
std::u16string to_utf16(std::string_view text);

size_t modified_utf8_length(std::u16string_view text);
size_t modified_utf8_length(std::span<const uint8_t> latin1);
// `out` has room for `modified_utf8_length` bytes. Returns the end of the output, and adds no
// terminator.
char* encode_modified_utf8(std::u16string_view text, char* out);
char* encode_modified_utf8(std::span<const uint8_t> latin1, char* out);
std::string to_modified_utf8(std::u16string_view text);
std::string to_modified_utf8(std::span<const uint8_t> latin1);

}  // namespace bromo::classfile
