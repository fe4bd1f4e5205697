#include "codegen/x64/barrier_stubs.h"

#include "code/installer.h"
#include "codegen/x64/macro_assembler.h"
#include "heap/barriers.h"

namespace bromo::x64 {

using enum Size;

BarrierStubs barrier_stubs;

namespace {

constexpr Register kScratch = kScratchRegister;
constexpr Register kChangedByC[] = {rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11};
constexpr int32_t kVectorBytes = 16;

// The heap lies above this, and a slot of a null object below it.
constexpr Address kLowestSlot = 2 * kGiB;

// Each of these takes the scratch register, then the word that the stub's caller pushed.

uint32_t forward_loaded(Ref* slot, uint32_t value) {
  Ref unused = Ref::from_bits(value);
  return heap::load_barrier(slot != nullptr ? slot : &unused, value);
}

void heal_slot(Ref* slot) {
  if (address_of(slot) < kLowestSlot || (heap::barrier_state.armed & kLoadBarrier) == 0) return;
  heap::load_barrier(slot, load_relaxed(*slot).bits());
}

void remember_overwritten(Ref* slot) {
  if (address_of(slot) < kLowestSlot || (heap::barrier_state.armed & kMarkingBarrier) == 0) return;
  heal_slot(slot);
  heap::marking_barrier(load_relaxed(*slot).bits());
}

void move_vectors(MacroAssembler& masm, VectorOp move) {
  for (uint32_t i = 0; i < kXmmRegisterCount; ++i) {
    masm.sse(move, static_cast<XmmRegister>(i),
             Memory{rsp, static_cast<int32_t>(i) * kVectorBytes});
  }
}

// A subroutine that calls `function` and keeps every register. With `has_word`, the result replaces
// the word above the return address. Returns its offset.
template <typename Function>
uint32_t emit_preserving_call(MacroAssembler& masm, Function* function, bool has_word = false) {
  constexpr Memory kPushedWord{rbp, sizeof(FrameLink)};
  const uint32_t start = masm.offset();
  masm.enter_frame();
  for (const Register reg : kChangedByC) masm.push(reg);
  masm.sub(k64, rsp, kXmmRegisterCount * kVectorBytes);
  move_vectors(masm, VectorOp::kMovupsStore);

  masm.mov(k64, rdi, kScratch);
  if (has_word) masm.mov(k32, rsi, kPushedWord);
  masm.call_leaf(function);
  if (has_word) masm.mov(k32, kPushedWord, rax);

  move_vectors(masm, VectorOp::kMovups);
  masm.add(k64, rsp, kXmmRegisterCount * kVectorBytes);
  for (size_t i = std::size(kChangedByC); i-- > 0;) masm.pop(kChangedByC[i]);
  masm.leave();
  masm.ret();
  return start;
}

}  // namespace

void generate_barrier_stubs() {
  MacroAssembler masm;
  BarrierStubs offsets{};
  offsets.heal = emit_preserving_call(masm, heal_slot);
  offsets.overwrite = emit_preserving_call(masm, remember_overwritten);
  offsets.keep_alive = emit_preserving_call(masm, heap::marking_barrier);

  Label forward;
  masm.bind(forward);
  emit_preserving_call(masm, forward_loaded, true);
  for (uint32_t number = 0; number < kRegisterCount; ++number) {
    offsets.load[number] = masm.offset();
    masm.push(static_cast<Register>(number));
    masm.call(forward);
    masm.pop(static_cast<Register>(number));
    masm.ret();
  }

  const Address start = code::install_stub(CodeKind::kStub, "barriers", masm).start();
  for (uint32_t i = 0; i < kRegisterCount; ++i) barrier_stubs.load[i] = start + offsets.load[i];
  barrier_stubs.heal = start + offsets.heal;
  barrier_stubs.overwrite = start + offsets.overwrite;
  barrier_stubs.keep_alive = start + offsets.keep_alive;
}

}  // namespace bromo::x64
