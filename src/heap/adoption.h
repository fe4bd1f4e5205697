// Starting the heap with objects that another process made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace bromo::heap {

struct AdoptedMemory {
  std::span<std::byte> objects;     // From the heap's base.
  std::span<std::byte> start_bits;  // A HeapBitmap's words for `objects`.
};

// Makes the first regions old, each filled up to its entry of `used_bytes`, before anything has
// been allocated. The caller supplies their contents.
AdoptedMemory adopt_old_regions(std::span<const uint32_t> used_bytes);

}  // namespace bromo::heap
