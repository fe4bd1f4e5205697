// What an evacuation is told to do, and what it reports.
#pragma once

#include <vector>

#include "heap/space/collector_bits.h"
#include "heap/space/regions.h"

namespace bromo::heap {

// Old regions that one evacuation empties.
struct Batch {
  uint8_t bit = 0;
  size_t live_bytes = 0;
  std::vector<RegionIndex> regions;
};

// What an evacuation has to do with the marking of the old generation.
enum class MarkingRole : uint8_t {
  kNone,
  kTakesSnapshot,  // Promotes everything, and marks what the threads hold.
  kMarksPromoted,  // Promoted objects are newer than the snapshot, so count as live.
};

struct EvacuationPlan {
  uint32_t tenuring_age = 0;         // An object that has survived this often is promoted.
  size_t survivor_regions = 0;       // Survivors that do not fit in this many regions are promoted.
  bool eden_stays = false;           // Most of eden will survive, so it is promoted in place.
  bool visits_idle_threads = false;  // The old objects that idle threads hold now matter.
  MarkingRole marking_role = MarkingRole::kNone;
  Batch batch;
};

struct EvacuationOutcome {
  size_t eden_bytes;                   // Eden's size at the start, without large objects.
  size_t survivor_bytes[kMaxAge + 1];  // Indexed by the survivors' new age.
  size_t promoted_bytes;               // Copied or not, and without large objects.
  size_t promoted_owners;              // Phantom and final references.
  int64_t effort;                      // Counted in tasks, each of which copies a small object.
  // Evacuation failure: some objects stayed in place, and their regions became old.
  bool ran_out_of_space;
};

}  // namespace bromo::heap
