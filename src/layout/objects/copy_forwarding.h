// The forwarding header, which leads from an evacuated object to its copy.
#pragma once

#include <bit>

#include "layout/objects/region.h"

namespace bromo {

// An evacuation replaces the whole header of the original:
//
//   | destination: 14 | offset in it, in words: 16 | kForwarded |
//
// A destination is one of the regions that this evacuation copies into. A word has 8 bytes.
class CopyForwarding {
  using OffsetBits =
      Header::LockBits::Next<uint32_t, std::countr_zero(kRegionBytes / kFinestAlignment)>;
  using DestinationBits = OffsetBits::Next<uint32_t, 32 - OffsetBits::kEnd>;

 public:
  static constexpr uint32_t kMaxDestinations = 1U << (32 - OffsetBits::kEnd);

  void reset() { count_ = 0; }
  bool is_full() const { return count_ == kMaxDestinations; }
  uint32_t add_destination(RegionIndex region) {
    starts_[count_] = Ref::at(start_of(region));
    return count_++;
  }

  static Header encode(uint32_t destination, Ref copy) {
    const auto offset = static_cast<uint32_t>(copy.address() % kRegionBytes / kFinestAlignment);
    return Header::from_word(DestinationBits::encode(destination) | OffsetBits::encode(offset))
        .with(LockState::kForwarded);
  }
  Ref decode(Header header) const {
    const uint32_t offset = OffsetBits::decode(header.word()) * uint32_t{kFinestAlignment};
    return Ref::from_bits(starts_[DestinationBits::decode(header.word())].bits() +
                          (offset >> reference_shift()));
  }

 private:
  Ref starts_[kMaxDestinations];
  uint32_t count_ = 0;
};

}  // namespace bromo
