// The round constants of SHA-256 and SHA-512.
#pragma once

#include <array>
#include <cstdint>

namespace bromo::codegen {

// The first 64 bits of the fractions of the cube roots of the first 80 primes (FIPS 180-4, 4.2).
// SHA-256 takes the upper halves.
inline constexpr auto kCubeRootFractions = [] {
  using Wide = unsigned _BitInt(256);
  std::array<uint64_t, 80> fractions{};
  uint32_t prime = 1;
  for (uint64_t& fraction : fractions) {
    for (uint32_t factor = 0; factor != prime;) {
      ++prime;
      for (factor = 2; prime % factor != 0;) ++factor;
    }
    Wide root = 0;
    for (Wide bit = Wide{1} << 67; bit != 0; bit >>= 1) {
      if ((root | bit) * (root | bit) * (root | bit) <= Wide{prime} << 192) root |= bit;
    }
    fraction = static_cast<uint64_t>(root);
  }
  return fractions;
}();
static_assert(kCubeRootFractions.front() == 0x428A2F98D728AE22 &&
              kCubeRootFractions.back() == 0x6C44198C4A475817);

}  // namespace bromo::codegen
