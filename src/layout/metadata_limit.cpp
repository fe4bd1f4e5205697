#include "layout/metadata_limit.h"

#include <algorithm>

#include "base/atomic.h"
#include "base/options.h"
#include "layout/address_space.h"

namespace bromo {
namespace {

constinit size_t limit = SIZE_MAX;

size_t total_bytes() { return used_bytes(Space::kMetadata) + used_bytes(Space::kClasses); }

}  // namespace

void begin_limiting_metadata() {
  store_relaxed(limit, total_bytes() + std::min(options().max_metadata_bytes, 2 * kGiB));
}

size_t metadata_limit() { return load_relaxed(limit); }

bool metadata_is_scarce() {
  return total_bytes() > metadata_limit() || !can_grow(Space::kMetadata) ||
         !can_grow(Space::kClasses) || used_bytes(Space::kMetadata) > kMetadataSpaceBytes / 8 * 7 ||
         used_bytes(Space::kClasses) > kClassSpaceBytes / 16 * 15;
}

}  // namespace bromo
