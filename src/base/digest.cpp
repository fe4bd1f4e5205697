#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace bromo {

uint64_t digest(std::span<const std::byte> bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace bromo
