#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace bromo::cache {

uint64_t digest(std::span<const std::byte> bytes, uint64_t seed = 0);

inline uint64_t digest(std::string_view text, uint64_t seed = 0) {
  return digest(std::as_bytes(std::span{text}), seed);
}

}  // namespace bromo::cache
