// The barriers' slow paths. codegen repeats their first tests in machine code.
#include "heap/barriers.h"
#include "heap/cycles/collector_state.h"

namespace bromo::heap {
namespace {

constexpr size_t kShadedPerHandOver = 256;

bool is_armed(uint8_t barrier) { return (barrier_state.armed & barrier) != 0; }

}  // namespace

constinit BarrierState barrier_state{};

// A null result means a weak slot whose object has died. Clearing the slot is left to the worker,
// which enqueues only the references that it has cleared itself.
//
// Race: code that goes by regions alone comes here until its next poll, while the regions settle.
// Every slot has been healed by then, but an object that stayed may have lost its mark of that.
uint32_t load_barrier(Ref* slot, uint32_t value) {
  const Ref object = Ref::from_bits(value);
  if (!is_armed(kLoadBarrier) || !is_collected(regions.kind_of(object))) return value;
  const Ref survivor = gc.evacuation.forward(object);
  if (slot != nullptr && !survivor.is_null()) heal_slot(*slot, object, survivor);
  return survivor.bits();
}

// Race: two threads overwrite one slot, and one of them misses the other's value. But the value at
// the snapshot is seen by whichever thread is first, and a later value came from somewhere that was
// reachable.
//
// An object in the collection set is in the snapshot only if this evacuation takes the snapshot.
void marking_barrier(uint32_t value) {
  Ref object = Ref::from_bits(value);
  const RegionKind kind = regions.kind_of(object);
  if (is_collected(kind) && gc.evacuation.plan().marking_role == MarkingRole::kTakesSnapshot) {
    if (is_armed(kLoadBarrier)) object = gc.evacuation.forward(object);
    if (object.is_null()) return;
  } else if (!is_old(kind)) {
    return;
  }
  std::vector<Ref>& shaded = Thread::current()->overwritten;
  Marking::shade(object, shaded);
  if (shaded.size() >= kShadedPerHandOver) gc.marking.hand_over(shaded);
}

// Race: a thread takes an object that was only weakly reachable at the snapshot. No overwrite would
// ever shade it, so this barrier shades it; or, once the trace is over, refuses it.
uint32_t weak_barrier(uint32_t value) {
  if (is_armed(kClearingBarrier)) return gc.marking.is_live(Ref::from_bits(value)) ? value : 0;
  marking_barrier(value);
  return value;
}

// An original that has not been copied equals nothing that a thread can hold.
Ref peek_weak(const Ref& slot) {
  Ref object = load_acquire(slot);
  if (is_armed(kLoadBarrier)) {
    const Ref survivor = survivor_of(object);
    if (!survivor.is_null() || gc.evacuation.phase() != Evacuation::Phase::kTracing)
      object = survivor;
  }
  return is_armed(kClearingBarrier) && !gc.marking.is_live(object) ? Ref{} : object;
}

}  // namespace bromo::heap
