#include "codegen/x64/native_calls.h"

#include "threads/thread.h"

namespace bromo::x64 {
namespace {

using enum Size;

constexpr uint32_t kRegisterSlots = kArgumentRegisters.size();

void wait_while_stopped(Thread* thread) {
  thread->wait_while_stopped();
  thread->heed_tools_or_throw();
}

}  // namespace

void enter_native_frame(MacroAssembler& masm, uint32_t argument_slots, uint32_t extra_bytes) {
  masm.enter_frame();
  masm.sub(k64, rsp, sizeof(TemplateFrame) + kRegisterSlots * kSlotBytes + extra_bytes);
  masm.and_(k64, rsp, -16);
  masm.mov(k32, BROMO_FRAME(method), kMethodRegister);
  masm.mov(k32, BROMO_FRAME(position), raw(NativeRole::kOrdinary));
  masm.mov(k32, BROMO_FRAME(lock_mark), TemplateFrame::kNoLocks);
  for (uint32_t slot = 0; slot < argument_slots && slot < kRegisterSlots; ++slot) {
    masm.mov(k64, frame_slot(slot), kArgumentRegisters[slot]);
  }
}

Memory native_frame_argument(uint32_t slot, uint32_t argument_slots) {
  return slot < kRegisterSlots ? frame_slot(slot) : stack_argument(slot, argument_slots);
}

void leave_java(MacroAssembler& masm) {
  masm.lea(k64, kScratch, Memory{rbp, kNativeAnchor});
  masm.mov(k64, BROMO_THREAD(anchor), kScratch);
  masm.mov(k32, BROMO_THREAD(state), raw(ThreadState::kNative));
}

// As Thread::start_running. Whoever stopped the thread may be walking from the anchor.
void reenter_java(MacroAssembler& masm) {
  Label running;
  masm.mov(k32, rax, raw(ThreadState::kRunning));
  masm.xchg(k32, BROMO_THREAD(state), rax);
  masm.cmp(k64, BROMO_THREAD(poll_word), kPollArmed);
  masm.jcc(Condition::kNotEqual, running, Distance::kShort);
  masm.mov(k64, kCIntegerRegisters[0], kThreadRegister);
  masm.call_leaf(wait_while_stopped);
  masm.bind(running);
  masm.mov(k64, BROMO_THREAD(anchor), 0);
}

}  // namespace bromo::x64
