// Arithmetic on the polynomials of CRC-32 and CRC-32C. They are reflected: the lowest bit has the
// highest degree.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace bromo::codegen {

inline constexpr uint32_t kIeee = 0xEDB88320;
inline constexpr uint32_t kCastagnoli = 0x82F63B78;

constexpr uint32_t times_x(uint32_t polynomial, uint32_t value, size_t times) {
  while (times-- > 0) value = value >> 1 ^ ((value & 1) != 0 ? polynomial : 0);
  return value;
}

inline uint32_t add_to_crc32(uint32_t crc, uint8_t byte) {
  static constexpr auto kTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t i = 0; i < table.size(); ++i) table[i] = times_x(kIeee, i, 8);
    return table;
  }();
  return crc >> 8 ^ kTable[(crc ^ byte) & 0xFF];
}

}  // namespace bromo::codegen
