// The relocation formats that every instruction set has, for its own relocation_formats.cpp.
#pragma once

#include <cstring>
#include <utility>

#include "base/check.h"
#include "base/window.h"
#include "target/relocation.h"

namespace bromo {

template <typename Word>
Word read_word(Address place) {
  Word word;
  std::memcpy(&word, at_address<void>(place), sizeof word);
  return word;
}

template <typename Word>
void write_word(Address place, auto value) {
  if (!std::in_range<Word>(value))
    fatal("an operand of {} does not fit in {} bits", value, 8 * sizeof(Word));
  const auto word = static_cast<Word>(value);
  std::memcpy(at_address<void>(place), &word, sizeof word);
}

constexpr bool is_plain_word(RelocationFormat format) {
  return format == RelocationFormat::kWord32 || format == RelocationFormat::kWord64 ||
         format == RelocationFormat::kWindowOffset32;
}

inline uint64_t read_plain_word(Address place, RelocationFormat format) {
  if (format == RelocationFormat::kWord64) return read_word<uint64_t>(place);
  return read_word<uint32_t>(place) + (format == RelocationFormat::kWord32 ? 0 : window_base);
}

inline void write_plain_word(Address place, RelocationFormat format, uint64_t value) {
  if (format == RelocationFormat::kWord64) return write_word<uint64_t>(place, value);
  if (format == RelocationFormat::kWord32) return write_word<uint32_t>(place, value);
  write_word<int32_t>(place, value - window_base);  // An instruction may extend the sign.
}

}  // namespace bromo
