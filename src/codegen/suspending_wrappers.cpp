// The native methods at which continuations are entered and suspended. They call the runtime like
// compiled code, so their frames hold no handles or C state and can move to another thread.
#include "codegen/suspending_wrappers.h"

#include "runtime/continuations/continuations.h"
#include "runtime/entry_points.h"

namespace bromo::codegen {
namespace {

using enum Size;

void build_frame(JavaMasm& masm, const Method& method, const Source& role) {
  masm.check_stack(sizeof(FrameLink) + sizeof(TemplateFrame));
  masm.enter_frame();
  masm.grow_stack(sizeof(TemplateFrame));
  masm.store(k32, BROMO_FRAME(method), Immediate::metadata(&method));
  masm.store(k32, BROMO_FRAME(position), role);
  masm.set_lock_mark();
}

// enterSpecial(continuation, isContinue, isVirtualThread). A suspension comes back as if the body
// had returned.
void emit_enter(Thread& thread, JavaMasm& masm, const Method& method) {
  static_assert(raw(NativeRole::kEntersVirtualThread) == raw(NativeRole::kEntersContinuation) + 1);
  masm.add(k32, kResultRegister, kArgumentRegisters[2], raw(NativeRole::kEntersContinuation));
  build_frame(masm, method, kResultRegister);
  masm.push(0);  // The ContinuationEntry.

  Label is_started;
  Label has_older_frames;
  masm.branch_if_not_zero(k32, kArgumentRegisters[1], is_started);
  masm.call_method(runtime::continuation_body(thread));
  masm.branch_if_not_zero(k32, Memory{kFramePointer, -int32_t{ContinuationEntry::kFrameBytes}},
                          has_older_frames);
  masm.return_from_frame(false);

  // The oldest frame that was thawed has returned. Its link becomes that of its real caller.
  masm.bind(has_older_frames);
  masm.grow_stack(sizeof(FrameLink));
  masm.push(kResultRegister);
  masm.move(k64, kCArgumentRegisters[0], kFramePointer);
  masm.call_leaf(runtime::thaw_next_segment);
  masm.pop(kResultRegister);
  masm.pop_frame_link();
  masm.ret();

  masm.bind(is_started);
  masm.call_runtime(runtime::resume_continuation, {kArgumentRegisters[0]});
  masm.pad();
}

}  // namespace

bool emit_suspending_wrapper(Thread& thread, JavaMasm& masm, const Method& method) {
  const Immediate suspends{raw(NativeRole::kSuspends)};
  if (method.native_function == address_of(runtime::resume_continuation)) {
    emit_enter(thread, masm, method);
  } else if (method.native_function == address_of(runtime::yield_continuation)) {
    build_frame(masm, method, suspends);
    masm.call_runtime(runtime::yield_continuation);
    masm.move(k32, kResultRegister, kScratch);
    masm.return_from_frame(false);
  } else if (method.native_function == address_of(runtime::monitor_wait)) {
    build_frame(masm, method, suspends);
    masm.call_runtime(runtime::monitor_wait, {kArgumentRegisters[0], kArgumentRegisters[1]});
    masm.return_from_frame(false);
  } else {
    return false;
  }
  return true;
}

}  // namespace bromo::codegen
