// A 64-bit hash of the bytes. It detects accidental differences, and is not cryptographic.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace bromo {

uint64_t digest(std::span<const std::byte> bytes, uint64_t seed = 0);

inline uint64_t digest(std::string_view text, uint64_t seed = 0) {
  return digest(std::as_bytes(std::span{text}), seed);
}

// Returns the digest of the numbers, in the order given.
template <typename... Numbers>
uint64_t digest_numbers(Numbers... numbers) {
  const uint64_t words[] = {static_cast<uint64_t>(numbers)...};
  return digest(std::as_bytes(std::span{words}));
}

}  // namespace bromo
