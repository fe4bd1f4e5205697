// One worker of an evacuation: a depth-first copying trace that runs beside the program.
//
// A task is a slot, or a card of slots, that may lead into from-space. Doing a task evacuates the
// object, makes tasks of the survivor's slots, and points the slot at the survivor.
//
// The load barrier gives threads only survivors. So nobody writes to a from-space original, except
// for the one compare-and-swap of its header that decides its fate; and nobody stores a reference
// to an original.
#pragma once

#include "heap/evacuation/evacuation_plan.h"
#include "heap/roots/references.h"
#include "heap/space/to_space.h"
#include "heap/work/work_pool.h"

namespace bromo::heap {

// Returns the object's current address, or null if it is in the collection set and the trace has
// not reached it.
inline Ref survivor_of(Ref object) {
  const RegionKind kind = regions.kind_of(object);
  if (!is_collected(kind)) return object;
  if (!is_from_space(kind)) return regions.object_starts.contains(object) ? object : Ref{};
  const Header header = load_acquire(object.header());
  if (header.is_forwarded()) return to_space.forwarding.decode(header);
  return StaysBit::decode(header.word()) ? object : Ref{};
}

class alignas(64) Copier : Immovable {
 public:
  // With `is_alone`, the copier uses no atomic instructions.
  void prepare(uint32_t tenuring_age, bool is_alone) {
    tenuring_age_ = has_filled_survivor_space_ ? 0 : tenuring_age;
    is_alone_ = is_alone;
  }

  // Returns the survivor of `object`, copying it if need be. Accepts any reference, null included.
  Ref evacuate(Ref object);
  void add_card(Address card) { stack.push(Task{card | kIsCard}); }
  void drain(int32_t effort);
  // Counts the effort of work that is not a task.
  void charge(int64_t effort) { outcome_.effort += effort; }

  // The two halves of a task: copying the object and updating the slot. Each takes a value that was
  // read earlier, and copes with its having changed since.
  Ref copy(Ref object, Header header);
  void update(Ref& slot, Ref object, Ref survivor) const;

  // Retires the copier's buffers, and adds its figures to `total`. Called when the trace is over.
  void report(EvacuationOutcome& total);

  TaskStack stack;
  Discovered discovered;

 private:
  static constexpr Address kIsCard = 1;

  Ref reach(Ref object, RegionKind kind);
  Ref copy_inline(Ref object, Header header, RegionKind kind);
  Header swap_header(Ref object, Header expected, Header replacement) const;
  CopyBuffer* find_room(CopyBuffer& wanted, size_t bytes);
  Ref stay_for_lack_of_room(Ref object, Header header);
  void stay(Ref object);
  void flush_stayed_bytes();

  void scan(Ref survivor, const Class& type);
  void scan_referent(Ref reference, const Class& type);
  void scan_card(Address card);
  void find_tasks(std::span<Ref> slots);

  int32_t effort_ = 0;
  uint32_t tenuring_age_ = 0;
  bool is_alone_ = false;
  bool has_filled_survivor_space_ = false;
  CopyBuffer young_{RegionKind::kSurvivor};
  CopyBuffer old_{RegionKind::kOld};
  // Objects that stay in place come in runs, so their region's count is updated once for each run.
  RegionIndex stayed_in_ = kNoRegion;
  size_t stayed_bytes_ = 0;
  EvacuationOutcome outcome_{};
};

}  // namespace bromo::heap
