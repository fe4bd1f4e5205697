// The regions that an evacuation copies into, and the pieces of them that its workers fill.
#pragma once

#include "base/options/stress.h"
#include "heap/space/regions.h"
#include "layout/objects/copy_forwarding.h"

namespace bromo::heap {

// One worker's piece of a region. It shares no card, and so no word of a bitmap, with another's.
struct CopyBuffer {
  RegionKind kind;  // kSurvivor or kOld.
  uint32_t destination = 0;
  Address top = 0;
  Address limit = 0;
  Address start = 0;
  size_t filled_bytes = 0;  // In its earlier pieces.

  bool has_room(size_t bytes) const { return bytes <= limit - top; }
};

class ToSpace : Immovable {
 public:
  constexpr ToSpace() = default;

  // What is promoted while marking is under way counts as marked.
  void open(size_t survivor_regions, bool marks_promoted);
  // Gives the buffer a piece with room for `bytes`. On failure it is as it was.
  bool renew(CopyBuffer& buffer, size_t bytes);
  void retire(CopyBuffer& buffer);
  // Every buffer has been retired.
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
