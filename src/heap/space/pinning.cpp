// A pin holds the object's whole region in place.
#include "heap/pinning.h"

#include "base/check.h"
#include "heap/space/regions.h"

namespace bromo::heap {

void pin(Ref object) { fetch_add(regions[region_of(object)].pin_count, 1); }

void unpin(Ref object) {
  const uint32_t pins = fetch_add(regions[region_of(object)].pin_count, ~uint32_t{0});
  BROMO_CHECK(pins != 0);
}

}  // namespace bromo::heap
