// Where a class file was found, in enough detail to read it again without its loader.
#pragma once

#include <cstdint>
#include <span>

namespace bromo::cache {

struct ClassSource {
  // Larger class files are rare, and are left to the library.
  static constexpr uint32_t kMaxBytes = 256 * 1024;

  bool is_in_jar() const { return packed_bytes != 0; }

  uint64_t file_digest;
  uint32_t bytes;
  // The offset, in the load order's texts, of the jar's path or of "module/class" in the runtime
  // image.
  uint32_t place;

  // The rest describes a jar's deflated entry, and is 0 for the runtime image.
  uint64_t packed_digest = 0;
  uint64_t packed_offset = 0;
  uint64_t packed_bytes = 0;
};

// Returns false unless `packed` starts with a deflated stream that fills `into` exactly.
[[nodiscard]] bool inflate_whole(std::span<const std::byte> packed, std::span<std::byte> into);

}  // namespace bromo::cache
