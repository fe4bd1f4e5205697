// The native methods at which continuations are entered and suspended. They call the runtime like
// compiled code, so their frames hold no handles or C state and can move to another thread.
#include "codegen/x64/suspending_wrappers.h"

#include "runtime/continuations/continuations.h"
#include "runtime/entry_points.h"

namespace bromo::x64 {
namespace {

using enum Size;

void build_frame(MacroAssembler& masm, const Method& method, Source role) {
  masm.check_stack(sizeof(FrameLink) + sizeof(TemplateFrame));
  masm.enter_frame();
  masm.sub(k64, rsp, sizeof(TemplateFrame));
  masm.mov(k32, BROMO_FRAME(method), Immediate::metadata(&method));
  masm.move(k32, BROMO_FRAME(position), role);
  masm.set_lock_mark();
}

// enterSpecial(continuation, isContinue, isVirtualThread). A suspension comes back as if the body
// had returned.
void emit_enter(Thread& thread, MacroAssembler& masm, const Method& method) {
  static_assert(raw(NativeRole::kEntersVirtualThread) == raw(NativeRole::kEntersContinuation) + 1);
  masm.lea(k32, rax, Memory{kArgumentRegisters[2], raw(NativeRole::kEntersContinuation)});
  build_frame(masm, method, rax);
  masm.xor_(k32, rax, rax);
  masm.push(rax);  // The ContinuationEntry.

  Label is_started;
  Label has_older_frames;
  masm.test(k32, kArgumentRegisters[1], kArgumentRegisters[1]);
  masm.jcc(Condition::kNotZero, is_started);
  masm.call_method(runtime::continuation_body(thread));
  masm.cmp(k32, Memory{rbp, -int32_t{ContinuationEntry::kFrameBytes}}, 0);
  masm.jcc(Condition::kNotEqual, has_older_frames);
  masm.return_from_frame(false);

  // The oldest frame that was thawed has returned. Its link becomes that of its real caller.
  masm.bind(has_older_frames);
  masm.sub(k64, rsp, sizeof(FrameLink));
  masm.push(kResultRegister);
  masm.mov(k64, kArgumentRegisters[0], rbp);
  masm.call_leaf(runtime::thaw_next_segment);
  masm.pop(kResultRegister);
  masm.pop(rbp);
  masm.ret();

  masm.bind(is_started);
  masm.call_runtime(runtime::resume_continuation, {kArgumentRegisters[0]});
  masm.int3();
}

}  // namespace

bool emit_suspending_wrapper(Thread& thread, MacroAssembler& masm, const Method& method) {
  const Immediate suspends{raw(NativeRole::kSuspends)};
  if (method.native_function == address_of(runtime::resume_continuation)) {
    emit_enter(thread, masm, method);
  } else if (method.native_function == address_of(runtime::yield_continuation)) {
    build_frame(masm, method, suspends);
    masm.call_runtime(runtime::yield_continuation);
    masm.mov(k32, kResultRegister, kScratch);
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

}  // namespace bromo::x64
