#include "heap/dirty_cards.h"

#include <cstring>

namespace bromo::heap {

std::vector<OldStripe> list_old_stripes() {
  std::vector<OldStripe> stripes;
  regions.for_each_used([&](RegionIndex region) {
    const RegionKind kind = regions.kind(region);
    if (is_young(kind)) return;
    const Ref large = is_large(kind) ? Ref::at(start_of(region)) : Ref{};
    if (!large.is_null() && class_of(large).kind == ClassKind::kPrimitiveArray) return;
    const Address end = align_up(regions[region].top, kCardBytes);
    for (Address start = start_of(region); start < end; start += kRegionBytes) {
      stripes.push_back({start, std::min(start + kRegionBytes, end), large});
    }
  });
  return stripes;
}

Address find_dirty_card(Address start, Address end) {
  const uint8_t* cards = &card_of(start);
  const void* dirty = std::memchr(cards, kDirtyCard, (end - start) / kCardBytes);
  return dirty == nullptr ? end : start + (address_of(dirty) - address_of(cards)) * kCardBytes;
}

}  // namespace bromo::heap
