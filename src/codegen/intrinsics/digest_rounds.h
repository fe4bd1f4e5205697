// What the compression functions that work in general registers share.
#pragma once

#include <cstdint>
#include <cstring>

namespace bromo::codegen {

template <typename Word>
Word word_at(const uint8_t* block, int index) {
  Word word;
  std::memcpy(&word, block + index * sizeof word, sizeof word);
  return word;
}

// Keeps the compiler from moving a term of this sum onto the chain that all rounds wait for.
template <typename Word>
Word settled(Word sum) {
  asm("" : "+r"(sum));
  return sum;
}

}  // namespace bromo::codegen
