#include "codegen/native_calls.h"

#include "threads/thread.h"

namespace bromo::codegen {
namespace {

using enum Size;

void wait_while_stopped(Thread* thread) {
  thread->wait_while_stopped();
  thread->handle_tool_requests_or_throw();
}

}  // namespace

void enter_native_frame(JavaMasm& masm, uint32_t argument_slots, uint32_t extra_bytes) {
  masm.enter_frame();
  masm.grow_stack(sizeof(TemplateFrame) + kArgumentRegisterCount * kSlotBytes + extra_bytes);
  masm.align_stack_for_c();
  masm.store(k32, BROMO_FRAME(method), kMethodRegister);
  masm.store(k32, BROMO_FRAME(position), raw(NativeRole::kOrdinary));
  masm.store(k32, BROMO_FRAME(lock_mark), TemplateFrame::kNoLocks);
  for (uint32_t slot = 0; slot < argument_slots && slot < kArgumentRegisterCount; ++slot) {
    masm.store(k64, frame_slot(slot), kArgumentRegisters[slot]);
  }
}

Memory native_frame_argument(uint32_t slot, uint32_t argument_slots) {
  return slot < kArgumentRegisterCount ? frame_slot(slot) : stack_argument(slot, argument_slots);
}

// Whoever sees the new state may walk the stack, so the frames and the anchor come first.
void leave_java(JavaMasm& masm) {
  masm.load_address(k64, kScratch, Memory{kFramePointer, kNativeAnchor});
  masm.store(k64, BROMO_THREAD(anchor), kScratch);
  masm.store(k32, BROMO_THREAD(state), raw(ThreadState::kNative), MemoryOrder::kRelease);
}

// As Thread::start_running. Whoever stops threads arms the poll and then reads the state, so this
// thread writes the state before it reads the poll. The other may be walking from the anchor.
void reenter_java(JavaMasm& masm) {
  Label running;
  masm.move(k32, kResultRegister, raw(ThreadState::kRunning));
  masm.exchange(k32, BROMO_THREAD(state), kResultRegister, MemoryOrder::kSequential);
  masm.branch(Predicate::kNotEqual, k64, BROMO_THREAD(poll_word), kPollArmed, running,
              Distance::kShort);
  masm.move(k64, kCArgumentRegisters[0], kThreadRegister);
  masm.call_leaf(wait_while_stopped);
  masm.bind(running);
  // A disarmed poll may be the end of a safepoint, which has changed the heap and the frames.
  masm.fence(Fence::kAcquire);
  masm.store(k64, BROMO_THREAD(anchor), 0);
}

}  // namespace bromo::codegen
