// The copying half of Object.clone.
#pragma once

#include "heap/access.h"
#include "layout/shapes/object_shape.h"

namespace bromo::heap {

// `copy` is new, so it needs no card marks; the references in `original` need no load barrier. The
// word after the header is copied by itself, which keeps the rest aligned for longs.
inline void copy_payload(Ref copy, Ref original, size_t payload_end) {
  constexpr size_t kLongBytes = sizeof(int64_t);
  store<uint32_t>(copy, kFirstFieldOffset, load<uint32_t>(original, kFirstFieldOffset));
  const size_t end = hash_offset(payload_end);
  if (end <= kLongBytes) return;
  const size_t aligned_end = align_down(end, kLongBytes);
  copy_primitives(&copy.field<char>(kLongBytes), &original.field<char>(kLongBytes),
                  aligned_end - kLongBytes);
  if (aligned_end < end) store<uint32_t>(copy, aligned_end, load<uint32_t>(original, aligned_end));
}

}  // namespace bromo::heap
