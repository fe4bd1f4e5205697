// How a header tells where its object is going, in each kind of collection, and how it moves.
#pragma once

#include <cstring>

#include "base/check.h"
#include "heap/regions.h"
#include "layout/copy_forwarding.h"
#include "layout/object_shape.h"

namespace bromo::heap {

// The collector bits of a header, except during compaction.
using AgeBits = BitField<uint32_t, uint32_t, 4, Header::CollectorBits::kShift>;
inline constexpr uint32_t kMaxAge = AgeBits::decode(AgeBits::kMask);
using StaysBit = AgeBits::Next<bool, 1>;  // The evacuation in progress had no room to copy it.

// Compaction keeps the class, hash and lock, and uses only the collector bits:
//
//   | is in the next destination: 1 | offset, in words: 7 |
//
// A word is the unit of alignment. The objects that start in one block of 64 words stay together
// and in order, so a table has where the block's first one goes, and the offset counts from there.
// Each may grow by a word, which is why the offset has a seventh bit. If their destination region
// fills up, the rest of them count from the start of the next one.
class SlideForwarding : Immovable {
  using OffsetBits = BitField<uint32_t, uint32_t, 7>;
  using NextBit = OffsetBits::Next<bool, 1>;
  static constexpr uint32_t kBlockWords = 64;

 public:
  // For objects below `limit`.
  explicit SlideForwarding(RegionIndex limit);
  ~SlideForwarding();

  // In address order within a region, and by one thread for each region.
  void record(Ref object, Ref target) {
    Ref& base = base_of(object);
    if (base.is_null()) base = target;
    const bool is_in_next = region_of(target) != region_of(base);
    const Ref from = is_in_next ? Ref::at(start_of(region_of(target))) : base;
    const uint32_t offset = target.bits() - from.bits();
    BROMO_ASSERT(offset <= OffsetBits::kMask);
    object.header() = object.header().with_collector_bits(OffsetBits::encode(offset) |
                                                          NextBit::encode(is_in_next));
  }

  Ref target_of(Ref object) const {
    const uint32_t bits = object.header().collector_bits();
    Ref from = base_of(object);
    if (NextBit::decode(bits)) [[unlikely]]
      from = Ref::at(start_of(regions[region_of(from)].next_destination));
    return Ref::from_bits(from.bits() + OffsetBits::decode(bits));
  }

 private:
  Ref& base_of(Ref object) const {
    return bases_[(object.bits() - Ref::at(kHeapBase).bits()) / kBlockWords];
  }

  size_t table_bytes_;
  Ref* bases_;
};

// The identity hash of an object that has not moved since it was first hashed.
int32_t hash_from_address(Ref object);

// The object's size at any address but its present one.
inline size_t size_after_move(Header header, size_t payload_end) {
  return object_size(payload_end, header.hash_state() != HashState::kNone);
}

// Copies an object that `header` describes, and keeps its identity hash. Returns the header for
// the caller to store in `to`. The two overlap only if `to` is lower.
[[gnu::always_inline]] inline Header move_object(Ref from, Ref to, Header header,
                                                 size_t payload_end) {
  constexpr size_t kInlineBytes = 96;
  const size_t bytes = object_size(payload_end, header.hash_state() == HashState::kStored);
  if (bytes <= kInlineBytes) {
    // Atomic words keep the compiler from turning the loop back into a call.
    size_t offset = 0;
    do {
      store_relaxed(to.field<uint64_t>(offset), load_relaxed(from.field<uint64_t>(offset)));
      offset += sizeof(uint64_t);
    } while (offset < bytes);
  } else {
    std::memmove(&to.header(), &from.header(), bytes);
  }
  if (header.hash_state() != HashState::kFromAddress) [[likely]]
    return header;
  to.field<int32_t>(hash_offset(payload_end)) = hash_from_address(from);
  return header.with(HashState::kStored);
}

}  // namespace bromo::heap
