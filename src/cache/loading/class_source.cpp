#include "cache/loading/class_source.h"

#include <libdeflate.h>

namespace bromo::cache {

std::optional<size_t> inflate_whole(std::span<const std::byte> packed, std::span<std::byte> into) {
  libdeflate_decompressor* decompressor = libdeflate_alloc_decompressor();
  if (decompressor == nullptr) return std::nullopt;
  size_t read = 0;
  size_t written = 0;
  const libdeflate_result result = libdeflate_deflate_decompress_ex(
      decompressor, packed.data(), packed.size(), into.data(), into.size(), &read, &written);
  libdeflate_free_decompressor(decompressor);
  return result == LIBDEFLATE_SUCCESS && read == packed.size() ? std::optional{written}
                                                               : std::nullopt;
}

}  // namespace bromo::cache
