// Reference processing: which soft, weak, final and phantom references a trace discovers and leaves
// for later, and what then becomes of them.
#pragma once

#include <array>
#include <vector>

#include "heap/heap.h"
#include "heap/roots/root_groups.h"
#include "heap/work/time_slice.h"
#include "layout/shapes/object_slots.h"

namespace bromo::heap {

// Which soft references a trace treats as weak: the ones not used since `unused_since`, on
// SoftReference's clock.
struct SoftPolicy {
  static constexpr SoftPolicy keep_all() { return {INT64_MIN}; }
  static constexpr SoftPolicy clear_all() { return {INT64_MAX}; }
  // Keeps an idle referent for -XX:SoftRefLRUPolicyMSPerMB, by default a second, for each free
  // megabyte.
  static SoftPolicy least_recently_used(size_t free_bytes);

  int64_t unused_since;
};

// Whether a trace may leave the referent of this Reference for later. Otherwise the referent is
// traced as strong.
inline bool is_discoverable(Ref reference, const Class& type, SoftPolicy policy) {
  switch (type.reference_strength) {
    case ReferenceStrength::kStrong: return false;
    case ReferenceStrength::kSoft:
      return load_relaxed(reference.field<int64_t>(reference_layout.soft_timestamp)) <
             policy.unused_since;
    case ReferenceStrength::kFinal: return load_relaxed(next_slot(reference)).is_null();
    default: return true;
  }
}

// Whether a Reference of this class may release something once its referent is dead.
inline bool is_for_cleanup(const Class& type) {
  return type.reference_strength == ReferenceStrength::kPhantom ||
         type.reference_strength == ReferenceStrength::kFinal;
}

// By ReferenceStrength.
using ReferenceCounts = std::array<size_t, raw(ReferenceStrength::kPhantom) + 1>;

// The references whose referents a trace has left for later.
struct Discovered {
  std::vector<Ref> finals;
  std::vector<Ref> others;
  ReferenceCounts counts{};

  void add(Ref reference, const Class& type) {
    (type.reference_strength == ReferenceStrength::kFinal ? finals : others).push_back(reference);
    ++counts[raw(type.reference_strength)];
  }
};

enum class TraceKind : uint8_t { kEvacuation, kMarking };

// For Flight Recorder. The times are monotonic, and the clearing starts as the trace ends.
struct ClearingReport {
  TraceKind trace;
  int64_t start_nanos;
  int64_t end_nanos;
  ReferenceCounts discovered;
};

// Updates or clears the weak slots, after a trace has reached everything strongly reachable.
//
// The program runs meanwhile. Only a weak slot can lead a thread to an object that the trace has
// not reached, and the barriers then give it null: the slot counts as cleared from the pause that
// ended the trace.
class Clearing : Immovable {
 public:
  // Returns an object's present address, or null if the trace has not reached it.
  using SurvivorOf = FunctionRef<Ref(Ref)>;

  constexpr Clearing() = default;

  // --- The world is stopped for these three.

  void adopt(Discovered& discovered);
  // If any objects are due for finalization: clears the soft and weak references to the dead,
  // enqueues those objects, and returns true. The trace must then go on from what `revive` returns.
  bool revive_finalizable(SurvivorOf survivor_of, FunctionRef<Ref(Ref)> revive);
  void begin(TraceKind trace, RootGroups weak_roots);

  // Only one thread at a time may call this. Returns true once the clearing is done.
  bool advance(SurvivorOf survivor_of, const TimeSlice& slice);
  // How many phantom and final references have been enqueued since the last call.
  size_t take_cleanup_count() { return std::exchange(cleanup_count_, 0); }

 private:
  // `update_referent` and `clear_if_dead` return true if the referent is dead.
  static bool update_referent(SurvivorOf survivor_of, Ref reference);
  bool clear_if_dead(SurvivorOf survivor_of, Ref reference);
  void enqueue(Ref reference);

  Discovered discovered_;
  RootGroups weak_roots_;
  size_t cleanup_count_ = 0;
  TraceKind trace_{};
  int64_t start_nanos_ = 0;  // 0 unless the recorder is owed a report.
};

// Updates SoftReference's clock. Called after each collection.
void advance_soft_clock();

}  // namespace bromo::heap
