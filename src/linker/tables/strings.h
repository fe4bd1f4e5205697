// java.lang.String objects: making, reading and interning them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "threads/thread.h"

namespace bromo::linker {

// `new_string` chooses Latin-1 if it can. The text must not lie in the Java heap.
Throws<Handle> new_string(Thread& thread, std::string_view modified_utf8);
Throws<Handle> new_string(Thread& thread, std::u16string_view text);

// Like String.intern. The table holds its strings weakly.
Throws<Handle> intern_string(Thread& thread, std::string_view modified_utf8);
Throws<Handle> intern_string(Thread& thread, Handle string);
bool is_interned_string(Ref object);

// An entry of the snapshot's open-addressed index of an array of strings. Element 0 is none.
struct InternedString {
  uint32_t hash;
  uint32_t element;
};

// Builds that index for an array that holds the strings from element `first` on.
std::vector<InternedString> index_interned_strings(std::span<const Ref> strings, uint32_t first);
// Adopts the snapshot's interned strings. Call it before any other string is interned.
void adopt_interned_strings(std::span<const InternedString> index, Ref array);

// A string's characters where they lie, until the next safepoint. At most one of the two views is
// not empty.
struct StringChars {
  std::span<const uint8_t> latin1;
  std::u16string_view utf16;

  size_t length() const { return latin1.size() + utf16.size(); }
  char16_t operator[](size_t index) const { return latin1.empty() ? utf16[index] : latin1[index]; }
};

// `string` is not null.
StringChars string_chars(Ref string);
std::string string_to_utf8(Ref string);  // Modified UTF-8.
std::u16string string_to_utf16(Ref string);

// "java.lang.String" gives "java/lang/String".
std::string internal_name(std::string_view dotted_name);

}  // namespace bromo::linker
