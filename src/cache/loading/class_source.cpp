#include "cache/loading/class_source.h"

#include <libdeflate.h>

namespace bromo::cache {

bool inflate_whole(std::span<const std::byte> packed, std::span<std::byte> into) {
  libdeflate_decompressor* decompressor = libdeflate_alloc_decompressor();
  if (decompressor == nullptr) return false;
  const libdeflate_result result = libdeflate_deflate_decompress(
      decompressor, packed.data(), packed.size(), into.data(), into.size(), nullptr);
  libdeflate_free_decompressor(decompressor);
  return result == LIBDEFLATE_SUCCESS;
}

}  // namespace bromo::cache
