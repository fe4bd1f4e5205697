// The native methods at which continuations are entered and suspended. They call the runtime like
// compiled code, so their frames hold no handles or C state and can move to another thread.
#include "codegen/suspending_wrappers.h"

#include "runtime/continuations/continuations.h"
#include "runtime/entry_points.h"
#include "threads/stubs.h"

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

  Label overflows;
  masm.bind(is_started);
  masm.move(k32, kCArgumentRegisters[1], kArgumentRegisters[0]);
  masm.move(k64, kCArgumentRegisters[0], kThreadRegister);
  masm.move(k64, kCArgumentRegisters[2], kFramePointer);
  masm.call_leaf(runtime::prepare_thaw);
  masm.branch_if_zero(k64, kCResultRegister, overflows);
  masm.set_stack_pointer(Memory{kCResultRegister});
  masm.move(k64, kCArgumentRegisters[0], kThreadRegister);
  masm.move(k64, kCArgumentRegisters[1], kFramePointer);
  masm.call_leaf(runtime::thaw_newest_segment);
  masm.jump(stubs.resume);

  masm.bind(overflows);
  masm.call_runtime(runtime::resume_continuation);
  masm.pad();
}

// doYield(). A resumption comes back as if the call had returned 0.
void emit_yield(JavaMasm& masm, const Method& method) {
  Label exit;
  build_frame(masm, method, Immediate{raw(NativeRole::kSuspends)});
  masm.call(exit);
  masm.return_from_frame(false);

  // An exit frame in which no register is worth saving.
  masm.bind(exit);
  masm.enter_frame();
  masm.grow_stack(sizeof(SavedRegisters));
  masm.store(k64, BROMO_THREAD(anchor), kFramePointer);
  masm.move(k64, kCArgumentRegisters[0], kThreadRegister);
  masm.call_leaf(runtime::yield_without_allocating);
  masm.branch(Predicate::kNotEqual, k8, kCResultRegister, 0, stubs.resume);
  masm.store(k64, BROMO_THREAD(anchor), 0);
  masm.leave_frame();
  masm.prepare_runtime_call(Immediate::runtime_function(runtime::yield_continuation), {});
  masm.jump(stubs.return_from_runtime);
}

}  // namespace

bool emit_suspending_wrapper(Thread& thread, JavaMasm& masm, const Method& method) {
  if (method.native_function == address_of(runtime::resume_continuation)) {
    emit_enter(thread, masm, method);
  } else if (method.native_function == address_of(runtime::yield_continuation)) {
    emit_yield(masm, method);
  } else if (method.native_function == address_of(runtime::monitor_wait)) {
    build_frame(masm, method, Immediate{raw(NativeRole::kSuspends)});
    masm.call_runtime(runtime::monitor_wait, {kArgumentRegisters[0], kArgumentRegisters[1]});
    masm.return_from_frame(false);
  } else {
    return false;
  }
  return true;
}

}  // namespace bromo::codegen
