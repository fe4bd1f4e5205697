// The round constants of SHA-256 and SHA-512.
#pragma once

#include <array>
#include <cstdint>

namespace bromo::codegen {

// The first 64 bits of the fractions of the cube roots of the first 80 primes (FIPS 180-4, 4.2).
// SHA-256 takes the upper halves.
inline constexpr auto kCubeRootFractions = [] {
  using Wide = __uint128_t;
  // Of a number that has 64 bits after its point. It is cubed in digits of 32 bits.
  const auto whole_part_of_cube = [](Wide number) {
    const Wide high = number >> 32;
    const Wide low = number & UINT32_MAX;
    const Wide lower_terms = (3 * high * low * low + (low * low * low >> 32)) >> 32;
    return (high * high * high + ((3 * high * high * low + lower_terms) >> 32)) >> 96;
  };
  std::array<uint64_t, 80> fractions{};
  uint32_t prime = 1;
  for (uint64_t& fraction : fractions) {
    for (uint32_t factor = 0; factor != prime;) {
      ++prime;
      for (factor = 2; prime % factor != 0;) ++factor;
    }
    Wide root = 0;
    for (Wide bit = Wide{1} << 67; bit != 0; bit >>= 1) {
      if (whole_part_of_cube(root | bit) < prime) root |= bit;
    }
    fraction = static_cast<uint64_t>(root);
  }
  return fractions;
}();
static_assert(kCubeRootFractions.front() == 0x428A2F98D728AE22 &&
              kCubeRootFractions.back() == 0x6C44198C4A475817);

inline constexpr auto kSha256Constants = [] {
  std::array<uint32_t, 64> constants{};
  for (size_t i = 0; i < constants.size(); ++i) constants[i] = kCubeRootFractions[i] >> 32;
  return constants;
}();

}  // namespace bromo::codegen
