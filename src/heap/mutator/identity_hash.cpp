// An identity hash costs no space until its object moves (Bacon, Fink and Grove, ECOOP 2002).
#include "heap/identity_hash.h"

#include "heap/space/regions.h"
#include "layout/objects/constant_hashes.h"
#include "layout/shapes/object_move.h"

namespace bromo::heap {

namespace {

int32_t spread_hash(Ref object) {
  const Header header = load_relaxed(object.header());
  if (header.hash_state() == HashState::kStored) {
    return object.field<int32_t>(
        hash_offset(payload_end(object, Class::from_id(header.class_id()))));
  }
  // Other threads may be changing the lock bits, or setting this same bit.
  if (header.hash_state() == HashState::kNone) {
    fetch_or(object.field<uint32_t>(0), Header::HashBits::encode(HashState::kFromAddress));
  }
  return hash_from_address(object, regions[region_of(object)]);
}

}  // namespace

// A constant hash marks the header all the same, because tables keyed by hashes look for the mark.
int32_t identity_hash(Ref object) {
  const int32_t hash = spread_hash(object);
  return hashes_are_constant() ? 1 : hash;
}

}  // namespace bromo::heap
