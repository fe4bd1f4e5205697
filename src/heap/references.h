// Soft, weak, final and phantom references: which ones a trace leaves for later, and what then
// becomes of them.
#pragma once

#include <vector>

#include "heap/object_slots.h"

namespace bromo::heap {

// What reference processing needs of a trace that has reached everything strongly reachable.
class Tracer {
 public:
  // If it has reached the object in the slot, which is not null, it brings the slot up to date.
  virtual bool has_reached(Ref& slot) = 0;
  // Reaches the object in the slot, and all that it leads to.
  virtual void keep_alive(Ref& slot) = 0;

 protected:
  ~Tracer() = default;
};

// Which soft references a trace treats as weak: those not used since this time on their clock.
struct SoftPolicy {
  static constexpr SoftPolicy keep_all() { return {INT64_MIN}; }
  static constexpr SoftPolicy clear_all() { return {INT64_MAX}; }
  // Keeps an idle referent for a second for each free megabyte.
  static SoftPolicy least_recently_used(size_t free_bytes);

  int64_t unused_since;
};

// Whether a trace may leave the referent of this Reference for later. Otherwise it is strong.
inline bool is_discoverable(Ref reference, const Class& type, SoftPolicy policy) {
  switch (type.reference_strength) {
    case ReferenceStrength::kStrong: return false;
    case ReferenceStrength::kSoft:
      return reference.field<int64_t>(reference_layout.soft_timestamp) < policy.unused_since;
    case ReferenceStrength::kFinal: return next_slot(reference).is_null();
    default: return true;
  }
}

// Clears and enqueues those of `discovered` whose referents are dead, strongest first. The tracer
// adds to the vector when it keeps something alive for finalization.
void process_references(std::vector<Ref>& discovered, Tracer& tracer);

// After each collection: advances the soft references' clock, and wakes the reference handler.
void publish_references(int64_t uptime_millis);

}  // namespace bromo::heap
