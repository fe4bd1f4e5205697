// Finding the slots of old objects that may hold young ones.
#pragma once

#include <algorithm>
#include <vector>

#include "heap/barriers.h"
#include "heap/object_slots.h"
#include "heap/regions.h"

namespace bromo::heap {

inline constexpr size_t kCardBytes = size_t{1} << kCardShift;
static_assert(kCardBytes == HeapBitmap::kHeapBytesPerWord);

// Whole cards of old memory within one region.
struct OldStripe {
  Address start;
  Address end;
  Ref large_object;  // That covers the stripe, or null.
};

// Those that hold any reference now. Promotion then goes on from a card that none of them has.
std::vector<OldStripe> list_old_stripes();

// The start of the first dirty card in the range, or `end`.
Address find_dirty_card(Address start, Address end);

// Cleans the stripe's dirty cards, and gives `visit` spans of the slots that lie in them.
template <typename Visit>
void scan_dirty_cards(const OldStripe& stripe, Visit visit) {
  Address searched = stripe.start;
  Ref last_object = stripe.large_object;  // The last that starts below `searched`.
  for (Address start = find_dirty_card(stripe.start, stripe.end); start < stripe.end;
       start = find_dirty_card(searched, stripe.end)) {
    Address end = start;
    for (; end < stripe.end && card_of(end) != 0; end += kCardBytes) card_of(end) = 0;

    const auto scan = [&](Ref object) {
      for_each_run(object, class_of(object), [&](std::span<Ref> slots) {
        Ref* first = std::max(slots.data(), at_address<Ref>(start));
        Ref* last = std::min(slots.data() + slots.size(), at_address<Ref>(end));
        if (first < last) visit(std::span<Ref>{first, last});
      });
      last_object = object;
    };
    if (stripe.large_object.is_null()) {
      const Ref nearer = regions.object_starts.last_in(searched, start);
      if (!nearer.is_null()) last_object = nearer;
    }
    if (!last_object.is_null()) scan(last_object);
    if (stripe.large_object.is_null()) regions.object_starts.for_each(start, end, scan);
    searched = end;
  }
}

}  // namespace bromo::heap
