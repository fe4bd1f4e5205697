// The collector's barriers on loads and stores of references, by the rules of heap/barriers.h.
#include "codegen/sequences/barrier_stubs.h"
#include "codegen/sequences/java_masm.h"
#include "layout/objects/region.h"

namespace bromo::codegen {

using enum Predicate;
using enum Size;

void JavaMasm::take_slow_path_if_armed(uint8_t barriers, const SlowPath& path) {
  if (arming_ == Arming::kNever) return;
  SlowPath& added = slow_paths_.emplace_back(path);
  branch(kAnySet, k8, BROMO_THREAD(barriers), barriers, added.entry);
  bind(added.resume);
}

// While the barrier is armed, about half of all references lie above the floor, and no predictor
// knows which. Few lie in the collection set.
//
// Race: the slot changes between the two loads. Nobody stores a reference that needs the barrier.
uint32_t JavaMasm::load_reference_by_region(Register to, Memory slot, MemoryOrder order) {
  const Register kind = slot.uses(kScratch) ? to : kScratch;
  SlowPath& path = slow_paths_.emplace_back(SlowPath{SlowPath::Kind::kLoadAgain, to, slot});
  const uint32_t access = load(k32, kind, slot);
  shift(ShiftKind::kRight, k32, kind, kind, kRegionShift - reference_shift());
  add(k64, kind, kind, BROMO_THREAD(region_kinds));
  branch(kAboveEqual, k8, Memory{kind}, raw(RegionKind::kStayingLarge), path.entry);
  load(k32, to, slot, order);
  bind(path.resume);
  return access;
}

uint32_t JavaMasm::load_reference(Register to, Memory slot, MemoryOrder order) {
  BROMO_ASSERT(to != kScratch);
  if (arming_ == Arming::kUsually && !(slot.uses(kScratch) && slot.uses(to)))
    return load_reference_by_region(to, slot, order);
  const uint32_t access = load(k32, to, slot, order);
  load_barrier(to, slot);
  return access;
}

void JavaMasm::load_barrier(Register loaded, Memory slot) {
  if (arming_ == Arming::kNever) return;
  SlowPath& path = slow_paths_.emplace_back(SlowPath{SlowPath::Kind::kLoad, loaded, slot});
  branch(kAbove, k32, loaded, BROMO_THREAD(forwarding_floor), path.entry);
  bind(path.resume);
}

void JavaMasm::marking_barrier(Memory slot) {
  take_slow_path_if_armed(kMarkingBarrier, {SlowPath::Kind::kOverwrite, kNoRegister, slot});
}

void JavaMasm::keep_alive(Register object) {
  take_slow_path_if_armed(kMarkingBarrier | kClearingBarrier, {SlowPath::Kind::kKeepAlive, object});
}

void JavaMasm::mark_card(Memory slot) {
  load_address(k64, kScratch, slot);
  shift(ShiftKind::kRight, k64, kScratch, kScratch, kCardShift);
  add(k64, kScratch, kScratch, BROMO_THREAD(card_table));
  store(k8, Memory{kScratch}, kDirtyCard);
}

uint32_t JavaMasm::store_reference(Memory slot, const Source& value, MemoryOrder order) {
  BROMO_ASSERT(value.is_immediate() || value.is_register());
  marking_barrier(slot);
  const uint32_t access = store(k32, slot, value, order);
  if (!value.is_immediate()) mark_card(slot);
  return access;
}

// Afterwards the slot holds the form of its reference that registers have.
void JavaMasm::heal_before_atomic(Memory slot) {
  take_slow_path_if_armed(kLoadBarrier | kMarkingBarrier,
                          {SlowPath::Kind::kHeal, kNoRegister, slot});
}

void JavaMasm::compare_and_exchange_reference(Memory slot, Register value) {
  Label failed;
  heal_before_atomic(slot);
  compare_and_exchange(k32, slot, value, MemoryOrder::kSequential, failed, Distance::kShort);
  mark_card(slot);
  bind(failed);
}

void JavaMasm::compare_and_set_reference(Memory slot, Register value) {
  Label failed;
  heal_before_atomic(slot);
  compare_and_set(k32, slot, value, MemoryOrder::kSequential);
  branch_if_zero(k32, kExpectedRegister, failed, Distance::kShort);
  mark_card(slot);
  bind(failed);
}

void JavaMasm::exchange_reference(Memory slot, Register value) {
  BROMO_ASSERT(!slot.uses(value));
  heal_before_atomic(slot);
  exchange(k32, slot, value, MemoryOrder::kSequential);
  mark_card(slot);
}

// The code may have no frame. No slot is addressed from the stack pointer.
void JavaMasm::emit_barrier_call(const SlowPath& path) {
  save_return_address();
  switch (path.kind) {
    case SlowPath::Kind::kLoad:
      if (path.slot.uses(path.reg)) {
        move(k32, kScratch, 0);
      } else {
        load_address(k64, kScratch, path.slot);
      }
      call(barrier_stubs.load[raw(path.reg)]);
      break;
    case SlowPath::Kind::kLoadAgain:
      load_address(k64, kScratch, path.slot);
      load(k32, path.reg, Memory{kScratch}, MemoryOrder::kAcquire);
      call(barrier_stubs.load[raw(path.reg)]);
      break;
    case SlowPath::Kind::kHeal:
      load_address(k64, kScratch, path.slot);
      call(barrier_stubs.exchange);
      break;
    case SlowPath::Kind::kOverwrite:
      push(kScratch);
      load_address(k64, kScratch, path.slot);
      call(barrier_stubs.overwrite);
      pop(kScratch);
      break;
    case SlowPath::Kind::kKeepAlive: call(barrier_stubs.weak[raw(path.reg)]); break;
    default: BROMO_UNREACHABLE();
  }
  restore_return_address();
}

}  // namespace bromo::codegen
