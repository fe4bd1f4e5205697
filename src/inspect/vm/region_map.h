// Where a VM's memory is: region by region in the heap, and by use outside it.
#pragma once

#include "heapwalk/snapshot.h"

namespace bromo::inspect {

struct RegionRow {
  Address start;
  std::string kind;
  size_t used_bytes;
  size_t live_bytes;
};

struct MemoryUse {
  std::string name;
  size_t bytes;
};

struct RegionMap {
  std::string phase;
  size_t region_bytes;
  size_t max_heap_bytes;
  std::vector<RegionRow> regions;  // Those that are not free.
  std::vector<MemoryUse> outside_heap;
  size_t resident_bytes;  // Of the whole process; 0 for a core file.
};

RegionMap map_regions(heapwalk::Snapshot& snapshot, const heapwalk::ObjectSet& live,
                      size_t resident_bytes);

}  // namespace bromo::inspect
