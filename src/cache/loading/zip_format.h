// The two headers of an entry in a zip file, as PKWARE's application note lays them out.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace bromo::cache::zip {

inline constexpr uint32_t kDeflated = 8;

inline uint32_t read_number(std::span<const std::byte> header, size_t offset, size_t bytes) {
  uint32_t number = 0;
  while (bytes-- != 0) number = number << 8 | std::to_integer<uint32_t>(header[offset + bytes]);
  return number;
}

// The header in the central directory. A number with all bits set stands for a larger one
// elsewhere.
struct CentralHeader {
  static constexpr size_t kBytes = 46;

  uint32_t method() const { return read_number(bytes, 10, 2); }
  uint32_t crc() const { return read_number(bytes, 16, 4); }
  uint32_t packed_bytes() const { return read_number(bytes, 20, 4); }
  uint32_t file_bytes() const { return read_number(bytes, 24, 4); }
  uint32_t name_bytes() const { return read_number(bytes, 28, 2); }
  uint32_t local_offset() const { return read_number(bytes, 42, 4); }

  std::span<const std::byte> bytes;
};

// The header that precedes an entry's data.
inline constexpr size_t kLocalHeaderBytes = 30;
inline constexpr char kLocalSignature[] = {'P', 'K', 3, 4};

// Returns where the data start, or nullopt unless `bytes` starts with a local header.
inline std::optional<size_t> data_offset(std::span<const std::byte> bytes) {
  if (bytes.size() < kLocalHeaderBytes ||
      read_number(bytes, 0, 4) != read_number(std::as_bytes(std::span{kLocalSignature}), 0, 4)) {
    return std::nullopt;
  }
  return kLocalHeaderBytes + read_number(bytes, 26, 2) + read_number(bytes, 28, 2);
}

}  // namespace bromo::cache::zip
