#pragma once

#include <cstdint>
#include <string_view>

namespace bromo {

// A name or descriptor in modified UTF-8. Symbols are interned: equal text means the same symbol.
// The text follows the struct, and ends with a NUL.
struct Symbol {
  uint32_t hash;
  uint32_t length;

  const char* c_str() const { return reinterpret_cast<const char*>(this + 1); }
  std::string_view text() const { return {c_str(), length}; }
};

}  // namespace bromo
