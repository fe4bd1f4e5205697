#include "heap/space/mark_cache.h"

#include <utility>

#include "heap/space/regions.h"
#include "layout/shapes/object_shape.h"

namespace bromo::heap {

// The count may wrap around until the workers have reported theirs.
void MarkCache::write_back(Entry& entry) const {
  bitmap_.add_all_atomically(entry.start, std::exchange(entry.bits, 0), [](Ref counted_twice) {
    fetch_add(regions[region_of(counted_twice)].live_bytes,
              -static_cast<uint32_t>(size_of(counted_twice)));
  });
}

void MarkCache::write_back_all() {
  for (Entry& entry : entries_) {
    if (entry.bits != 0) write_back(entry);
  }
  is_dirty_ = false;
}

}  // namespace bromo::heap
