#include "heap/forwarding.h"

#include "base/os.h"

namespace bromo::heap {

SlideForwarding::SlideForwarding(RegionIndex limit)
    : table_bytes_{(start_of(limit + 1) - kHeapBase) / object_alignment() / kBlockWords *
                   sizeof(Ref)},
      bases_{at_address<Ref>(os::map_memory(table_bytes_))} {}

SlideForwarding::~SlideForwarding() { os::unmap_memory(address_of(bases_), table_bytes_); }

}  // namespace bromo::heap
