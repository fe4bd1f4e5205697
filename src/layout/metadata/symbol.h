#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "classfile/big_endian.h"

namespace bromo {

// A name, descriptor or other text in modified UTF-8. Symbols are interned: equal text means the
// same symbol. The text follows the struct, and ends with a NUL.
struct Symbol {
  // From this offset on, a Symbol reads like a kUtf8 constant pool entry without its tag.
  static constexpr uint32_t kPoolEntryOffset = 6;

  uint32_t hash;
  uint8_t big_endian_length[4];

  uint32_t length() const { return classfile::read_u4(big_endian_length); }
  const char* c_str() const { return reinterpret_cast<const char*>(this + 1); }
  std::string_view text() const { return {c_str(), length()}; }

  // The caller has allocated room for the text after the struct.
  void set_text(std::string_view text) {
    size_t rest = text.size();
    for (size_t index = sizeof big_endian_length; index-- > 0; rest >>= 8) {
      big_endian_length[index] = static_cast<uint8_t>(rest);
    }
    char* characters = reinterpret_cast<char*>(this + 1);
    characters[text.copy(characters, text.size())] = '\0';
  }
};

static_assert(Symbol::kPoolEntryOffset + sizeof(uint16_t) == sizeof(Symbol));

}  // namespace bromo
