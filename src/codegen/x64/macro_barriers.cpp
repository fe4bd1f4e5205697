// The collector's barriers on loads and stores of references.
#include "base/options/options.h"
#include "codegen/x64/barrier_stubs.h"
#include "codegen/x64/macro_assembler.h"

namespace bromo::x64 {

using enum Condition;
using enum Size;

void MacroAssembler::detour(Condition condition, const SlowPath& path) {
  SlowPath& added = slow_paths_.emplace_back(path);
  jcc(condition, added.entry);
  bind(added.resume);
}

void MacroAssembler::detour_if_armed(uint8_t barriers, const SlowPath& path) {
  if (!options().concurrent_collection) return;
  test(k8, BROMO_THREAD(barriers), barriers);
  detour(kNotZero, path);
}

void MacroAssembler::load_reference(Register to, Memory slot) {
  BROMO_ASSERT(to != kScratch);
  mov(k32, to, slot);
  load_barrier(to, slot);
}

void MacroAssembler::load_barrier(Register loaded, Memory slot) {
  if (!options().concurrent_collection) return;
  cmp(k32, loaded, BROMO_THREAD(forwarding_floor));
  detour(kAbove, {SlowPath::Kind::kLoad, loaded, slot});
}

void MacroAssembler::marking_barrier(Memory slot) {
  detour_if_armed(kMarkingBarrier, {SlowPath::Kind::kOverwrite, kNoRegister, slot});
}

void MacroAssembler::keep_alive(Register object) {
  detour_if_armed(kMarkingBarrier | kClearingBarrier, {SlowPath::Kind::kKeepAlive, object});
}

void MacroAssembler::mark_card(Memory slot) {
  lea(k64, kScratch, slot);
  shr(k64, kScratch, kCardShift);
  add(k64, kScratch, BROMO_THREAD(card_table));
  mov(k8, Memory{kScratch}, kDirtyCard);
}

uint32_t MacroAssembler::store_reference(Memory slot, Source value) {
  BROMO_ASSERT(value.is_immediate() || value.is_register());
  marking_barrier(slot);
  const uint32_t store_offset = offset();
  move(k32, slot, value);
  if (!value.is_immediate()) mark_card(slot);
  return store_offset;
}

// Both heal the slot first, so that it holds the form that registers have.
void MacroAssembler::compare_and_exchange_reference(Memory slot, Register value) {
  detour_if_armed(kLoadBarrier | kMarkingBarrier, {SlowPath::Kind::kHeal, kNoRegister, slot});
  lock_cmpxchg(k32, slot, value);
  Label failed;
  jcc(kNotEqual, failed, Distance::kShort);
  mark_card(slot);
  cmp(k32, rax, rax);
  bind(failed);
}

void MacroAssembler::exchange_reference(Memory slot, Register value) {
  BROMO_ASSERT(!slot.uses(value));
  detour_if_armed(kLoadBarrier | kMarkingBarrier, {SlowPath::Kind::kHeal, kNoRegister, slot});
  xchg(k32, slot, value);
  mark_card(slot);
}

void MacroAssembler::store_load_fence() {
  // Cheaper than mfence. The word is far enough below the stack pointer not to be in use.
  constexpr int32_t kIdleWord = -64;
  lock();
  add(k32, Memory{rsp, kIdleWord}, 0);
}

void MacroAssembler::emit_slow_paths() {
  for (SlowPath& path : slow_paths_) {
    bind(path.entry);
    emit_slow_path(path);
    jmp(path.resume);
  }
  slow_paths_.clear();
}

void MacroAssembler::emit_slow_path(const SlowPath& path) {
  switch (path.kind) {
    case SlowPath::Kind::kLoad:
      if (path.slot.uses(path.reg)) {
        xor_(k32, kScratch, kScratch);
      } else {
        lea(k64, kScratch, path.slot);
      }
      return call(barrier_stubs.load[raw(path.reg)]);
    case SlowPath::Kind::kHeal: lea(k64, kScratch, path.slot); return call(barrier_stubs.exchange);
    case SlowPath::Kind::kOverwrite:
      push(kScratch);
      lea(k64, kScratch, path.slot);
      call(barrier_stubs.overwrite);
      return pop(kScratch);
    case SlowPath::Kind::kKeepAlive: return call(barrier_stubs.weak[raw(path.reg)]);
    case SlowPath::Kind::kRecursiveLock:
      return mov(k32, BROMO_MEMBER(kScratch, LockEntry, is_recursive), 1);
    case SlowPath::Kind::kSaturate: return emit_saturation(path);
  }
}

}  // namespace bromo::x64
