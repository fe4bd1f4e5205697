// Takes a copy of a VM that stood in the middle of a compaction, and finishes that with the
// collector's own steps (layout/shapes/sliding.h).
#pragma once

#include "heapwalk/objects/memory.h"
#include "layout/metadata/vm_descriptor.h"
#include "layout/shapes/sliding.h"

namespace bromo::heapwalk {

class FinishedCompaction : Immovable {
 public:
  // It fetches the whole heap, and writes to that and to the metadata.
  FinishedCompaction(Memory& memory, const HeapRecord& heap, Caveats& caveats);
  ~FinishedCompaction();

  // Makes bytes that were read from the VM's roots or tables what they will be at the end.
  void amend(Address from, std::span<std::byte> bytes) const;

 private:
  struct Tables;
  struct Lane {
    LaneMove move;
    std::vector<Extent> sources;
    std::vector<Extent> results;
  };

  bool read_record();
  bool read_lanes();
  bool is_in_heap(const Extent& extent) const;
  void fetch_heap();
  bool update_and_move();
  void reassign_regions();

  Memory& memory_;
  HeapRecord heap_;
  CompactionRecord record_{};
  Tables& tables_;
  size_t region_count_ = 0;  // In the tables; 0 if the record is missing.
  std::optional<SlideForwarding> forwarding_;
  std::vector<RootUpdate> roots_;  // By slot.
  std::vector<ExtentUpdate> updates_;
  std::vector<Lane> lanes_;
};

}  // namespace bromo::heapwalk
