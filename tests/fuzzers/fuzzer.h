// What libFuzzer, or replay.cpp, calls in a target. A finding is a crash, a failed check, a
// sanitizer's report or a hang. A target runs in a folder of its own, and writes nowhere else.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/check.h"

namespace bromo::fuzzers {

using Input = std::span<const uint8_t>;

// Each target defines it.
void try_input(Input input);

inline std::string_view text_of(Input input) {
  return {reinterpret_cast<const char*>(input.data()), input.size()};
}

// Reads both ends, so that the sanitizer sees a view that leaves its memory.
inline void touch(std::string_view text) {
  [[maybe_unused]] static volatile char last = 0;
  if (text.empty()) return;
  last = text.front();
  last = text.back();
}

}  // namespace bromo::fuzzers
