// The barriers around reference loads and stores, for generated code and for access.h.
//
// Card rule. After a reference is stored in the heap, and before the next safepoint, the byte at
// `ThreadRecord::card_table + (address of the slot >> kCardShift)` is set to kDirtyCard. The slot's
// own address counts, not the object's. No fence is needed. The mark may be left out when
//   - the value is null, or a mirror (mirrors are always old), or the object itself; or
//   - the object is an instance or array of any size that this thread allocated, inline or through
//     the runtime, and the thread has passed no safepoint since.
//
// Load rule. A reference loaded from the heap that is above `ThreadRecord::forwarding_floor` goes
// through `load_barrier`, unless it is only compared with null, and is dead after that. So a thread
// never holds an object that is about to be copied (the to-space invariant).
//
// Marking rule (snapshot at the beginning, SATB). While `ThreadRecord::barriers` has
// kMarkingBarrier, the value that a store overwrites goes to `marking_barrier`. A store that needs
// no card mark because the object is new needs no marking barrier either.
//
// Weak rule. While `ThreadRecord::barriers` has kMarkingBarrier or kClearingBarrier, a loaded
// referent then goes through `weak_barrier`. That does no harm to any other reference.
//
// Every function here is a leaf: a plain C call that needs no exit frame and reaches no safepoint.
#pragma once

#include "base/atomic.h"
#include "layout/frames/thread_record.h"
#include "layout/metadata/class.h"

namespace bromo::heap {

// The barriers' global state, of which each ThreadRecord has a copy. It changes only while the
// world is stopped.
struct BarrierState {
  Address card_table;
  uint32_t forwarding_floor = kNothingMoves;
  uint8_t armed;
};

extern BarrierState barrier_state;

inline uint8_t& card_of(Address slot) {
  return *at_address<uint8_t>(barrier_state.card_table + (slot >> kCardShift));
}

inline void mark_card(const Ref* slot) { store_relaxed(card_of(address_of(slot)), kDirtyCard); }
void mark_cards(const Ref* first, size_t count);

// The load barrier's slow path. Returns the reference to use in place of `value`, and heals `slot`,
// the heap slot that it came from, unless that is null. References are passed as their bits.
uint32_t load_barrier(Ref* slot, uint32_t value);
void marking_barrier(uint32_t value);
// Keeps a weakly loaded object alive, or returns null if marking has already found it dead.
uint32_t weak_barrier(uint32_t value);

inline Ref after_load(Ref* slot, Ref value) {
  if (value.bits() <= barrier_state.forwarding_floor) [[likely]]
    return value;
  return Ref::from_bits(load_barrier(slot, value.bits()));
}

inline Ref after_weak_load(Ref value) {
  if ((barrier_state.armed & (kMarkingBarrier | kClearingBarrier)) == 0) [[likely]]
    return value;
  return Ref::from_bits(weak_barrier(value.bits()));
}

inline void before_overwrite(const Ref& slot) {
  if ((barrier_state.armed & kMarkingBarrier) != 0) [[unlikely]]
    marking_barrier(load_acquire(slot).bits());
}

// Reads a weak slot without keeping its object alive. The result is good only for comparisons.
Ref peek_weak(const Ref& slot);

// Copies `count` elements, with all barriers. The ranges may overlap.
void copy_references(Ref* to, Ref* from, size_t count);

// Like `copy_references`, between two different arrays, up to the first element that is neither
// null nor an instance of `element_type`. Returns how many were copied.
size_t copy_references_checked(Ref* to, Ref* from, size_t count, const Class* element_type);

// Like memmove, but it never tears an element of 2, 4 or 8 bytes, if both addresses and `bytes` are
// multiples of that size.
void copy_primitives(void* to, const void* from, size_t bytes);

}  // namespace bromo::heap
