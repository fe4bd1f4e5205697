// How the header of an object that a compaction will move tells where it is going.
#pragma once

#include <span>

#include "base/check.h"
#include "base/os/os.h"
#include "layout/objects/region.h"

namespace bromo {

// Compaction keeps the class, hash and lock, and uses only the collector bits:
//
//   | is in the next destination: 1 | offset, in words: 7 |
//
// A word is the unit of alignment. The objects that start in one block of 64 words stay together
// and in order, so a table has where the block's first object goes, and the offset counts from
// there. Each object may grow by a word, which is why the offset has a seventh bit. If their
// destination region fills up, the rest of them count from the start of the next one.
class SlideForwarding : Immovable {
  using OffsetBits = BitField<uint32_t, uint32_t, 7>;
  using NextBit = OffsetBits::Next<bool, 1>;
  static constexpr uint32_t kBlockWords = 64;

 public:
  // Forwards the objects below `limit`. The table of regions starts at kFirstRegion.
  SlideForwarding(RegionIndex limit, const Region* regions)
      : regions_{regions},
        count_{(start_of(limit + 1) - heap_start()) / object_alignment() / kBlockWords},
        bases_{at_address<Ref>(os::map_memory(count_ * sizeof(Ref)))} {}
  ~SlideForwarding() { os::unmap_memory(address_of(bases_), bases().size_bytes()); }

  // Records where `object` will move. Each region's objects must be recorded in address order, by
  // one thread. No thread is inside a reserved lock.
  void record(Ref object, Ref target) {
    Ref& base = base_of(object);
    if (base.is_null()) base = target;
    const bool is_in_next = region_of(target) != region_of(base);
    const Ref from = is_in_next ? Ref::at(start_of(region_of(target))) : base;
    const auto offset =
        static_cast<uint32_t>((target.offset() - from.offset()) >> alignment_shift());
    BROMO_ASSERT(offset <= OffsetBits::kMask);
    object.header() = object.header().without_reservation().with_collector_bits(
        OffsetBits::encode(offset) | NextBit::encode(is_in_next));
  }

  Ref target_of(Ref object) const {
    const uint32_t bits = object.header().collector_bits();
    Ref from = base_of(object);
    if (NextBit::decode(bits)) [[unlikely]]
      from = Ref::at(start_of(regions_[region_of(from) - kFirstRegion].next_destination));
    return Ref::at(from.address() + OffsetBits::decode(bits) * object_alignment());
  }

  std::span<Ref> bases() const { return {bases_, count_}; }

 private:
  Ref& base_of(Ref object) const {
    return bases_[((object.offset() - kHeapOffset) >> alignment_shift()) / kBlockWords];
  }

  const Region* regions_;
  size_t count_;
  Ref* bases_;
};

}  // namespace bromo
