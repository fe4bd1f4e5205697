// The regions that an evacuation copies into, and the pieces of them that its workers fill.
#pragma once

#include "base/options/stress.h"
#include "heap/space/regions.h"
#include "layout/objects/copy_forwarding.h"

namespace bromo::heap {

// A promotion-local allocation buffer (PLAB): one worker's piece of a region. It shares no card,
// and so no word of a bitmap, with another's.
struct CopyBuffer {
  RegionKind kind;  // kSurvivor or kOld.
  uint32_t destination = 0;
  Address top = 0;
  Address limit = 0;
  Address start = 0;
  size_t filled_bytes = 0;  // In the buffer's earlier pieces.

  bool has_room(size_t bytes) const { return bytes <= limit - top; }
};

class ToSpace : Immovable {
 public:
  constexpr ToSpace() = default;

  // With `marks_promoted`, promoted objects count as marked, for a marking that is under way.
  void open(size_t survivor_regions, bool marks_promoted);
  // Gives the buffer a piece with room for `bytes`. On failure the buffer is unchanged.
  bool renew(CopyBuffer& buffer, size_t bytes);
  void retire(CopyBuffer& buffer);
  // Every buffer must have been retired.
  static void close();

  // The old region that the next evacuation goes on filling.
  RegionIndex promotion_region() const { return old_.region; }
  void forget_promotion_region() { old_ = {}; }

  CopyForwarding forwarding{};

 private:
  struct Cursor {
    RegionIndex region = kNoRegion;
    uint32_t destination = 0;
    size_t regions_left = 0;
  };

  bool advance(Cursor& cursor, RegionKind kind);
  void account_for(CopyBuffer& buffer) const;

  Mutex mutex_;
  Cursor young_;
  Cursor old_;
  bool marks_promoted_ = false;
  StressTrigger stress_failure_{128};
};

extern ToSpace to_space;

}  // namespace bromo::heap
