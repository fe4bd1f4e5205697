// Where a class file was found, in enough detail to read it again without its loader.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace bromo::cache {

struct ClassSource {
  // Larger class files are rare, and are left to the library.
  static constexpr uint32_t kMaxBytes = 256 * 1024;
  // The offset of an entry that is known only by its bytes, until jar_search.h has found it.
  static constexpr uint64_t kUnlocated = UINT64_MAX;

  bool is_in_jar() const { return offset != 0; }
  // A deflated class file grows to between two and three times its size.
  uint32_t estimated_file_bytes() const { return is_in_jar() ? bytes * 5 / 2 : bytes; }

  uint64_t digest;  // Of a jar's deflated entry, or of the place in the runtime image.
  uint32_t bytes;   // Of the deflated entry, or of the image's file.
  // The offset, in the load order's texts, of the jar's path or of "module/class" in the runtime
  // image.
  uint32_t place = 0;
  uint64_t offset = 0;  // Of the deflated bytes in the jar; 0 for the runtime image.
};

// Returns the inflated size; or nullopt unless all of `packed` is one deflated stream that fits.
// Any of `into` may be overwritten.
[[nodiscard]] std::optional<size_t> inflate_whole(std::span<const std::byte> packed,
                                                  std::span<std::byte> into);

}  // namespace bromo::cache
