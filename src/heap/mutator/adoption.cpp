#include "heap/adoption.h"

#include "heap/space/mutator_space.h"
#include "layout/metadata/vm_descriptor.h"

namespace bromo::heap {

AdoptedMemory adopt_old_regions(std::span<const uint32_t> used_bytes) {
  RegionIndex region = kFirstRegion;
  for (const uint32_t bytes : used_bytes) {
    regions.occupy(region, RegionKind::kOld, start_of(region) + bytes);
    regions[region].live_bytes = bytes;
    regions[region++].holds_mirrors = true;
  }
  mutator_space.open_mirror_region(region - 1);
  const size_t bytes = regions[region - 1].top - heap_start();
  return {{at_address<std::byte>(heap_start()), bytes},
          {at_address<std::byte>(address_of(vm_descriptor().heap.object_starts)),
           HeapBitmap::bytes_for(align_up(bytes, HeapBitmap::kHeapBytesPerWord))}};
}

}  // namespace bromo::heap
