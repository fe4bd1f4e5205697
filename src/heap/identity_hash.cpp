// An identity hash costs no space until its object moves (Bacon, Fink and Grove, ECOOP 2002).
#include "heap/identity_hash.h"

#include "heap/forwarding.h"

namespace bromo::heap {

int32_t hash_from_address(Ref object) {
  // Eden reuses its addresses all the time; the salt keeps it from reusing their hashes.
  uint64_t bits = uint64_t{regions[region_of(object)].salt} << 32 | object.bits();
  bits *= 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93;
  const auto hash = static_cast<int32_t>(bits >> 33);
  return hash != 0 ? hash : 1;
}

int32_t identity_hash(Ref object) {
  const Header header = load_relaxed(object.header());
  if (header.hash_state() == HashState::kStored) {
    return object.field<int32_t>(
        hash_offset(payload_end(object, Class::from_id(header.class_id()))));
  }
  // Other threads may be changing the lock bits, or setting this same bit.
  if (header.hash_state() == HashState::kNone) {
    fetch_or(object.field<uint32_t>(0), Header::HashBits::encode(HashState::kFromAddress));
  }
  return hash_from_address(object);
}

}  // namespace bromo::heap
