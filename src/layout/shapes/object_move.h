// Moving an object, and keeping its identity hash.
#pragma once

#include <cstring>

#include "layout/objects/region.h"
#include "layout/shapes/object_shape.h"

namespace bromo {

// The identity hash of an object that has not moved since it was first hashed.
inline int32_t hash_from_address(Ref object, const Region& region) {
  // Eden reuses its addresses all the time; the salt keeps it from reusing their hashes.
  uint64_t bits = uint64_t{region.salt} << 32 | object.bits();
  bits *= 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93;
  const auto hash = static_cast<int32_t>(bits >> 33);
  return hash != 0 ? hash : 1;
}

// The object's size after a move, which includes a stored hash if it has been hashed.
inline size_t size_after_move(Header header, size_t payload_end) {
  return object_size(payload_end, header.hash_state() != HashState::kNone);
}

// An object on its way out of the region `origin`.
struct ObjectMove {
  Ref from;
  Ref to;
  Header header;
  size_t payload_end;
  const Region& origin;

  size_t bytes() const {
    return object_size(payload_end, header.hash_state() == HashState::kStored);
  }

  // Copies the object; the two places must not overlap. Returns the header for the caller to store
  // in `to`.
  [[gnu::always_inline]] Header carry_out() const {
    constexpr size_t kInlineBytes = 96;
    const size_t count = bytes();
    if (count <= kInlineBytes) {
      // Atomic words keep the compiler from turning the loop back into a call.
      size_t offset = 0;
      do {
        store_relaxed(to.field<uint64_t>(offset), load_relaxed(from.field<uint64_t>(offset)));
        offset += sizeof(uint64_t);
      } while (offset < count);
    } else {
      std::memcpy(&to.header(), &from.header(), count);
    }
    return keep_hash();
  }

  // Like `carry_out`, for a caller that has copied the bytes: stores the identity hash if need be,
  // and returns the new header.
  [[gnu::always_inline]] Header keep_hash() const {
    if (header.hash_state() != HashState::kFromAddress) [[likely]]
      return header;
    to.field<int32_t>(hash_offset(payload_end)) = hash_from_address(from, origin);
    return header.with(HashState::kStored);
  }
};

}  // namespace bromo
