// How the interpreter calls a method, enters one, and resumes a frame.
#include "baseline/x64/interpreter.h"
#include "runtime/entry_points.h"

namespace bromo::x64 {

using enum Condition;
using enum Size;
using enum ValueKind;

// --- Calls

#define BROMO_CALL(member) BROMO_LINKED(kEntry, ResolvedCall, member)

void Interpreter::resolve_call() {
  Label& slow = calling(runtime::resolve_call_operand, kEntry);
  load_resolved_word();
  jcc(kZero, slow);
  if (opcode_ != Opcode::kInvokedynamic) {
    test(k8, BROMO_CALL(permits), call_permit(opcode_));
    jcc(kZero, slow);
    return resume();
  }
  Label compare;
  Label found;
  bind(compare);
  cmp(k32, BROMO_CALL(instruction), kPosition);
  jcc(kEqual, found, Distance::kShort);
  mov(k32, kEntry, BROMO_CALL(next));
  test(k32, kEntry, kEntry);
  jcc(kNotZero, compare);
  jmp(slow);
  bind(found);
  resume();
}

// Leaves the method register set. It changes rdx and rsi.
void Interpreter::select_target(Register receiver) {
  constexpr Register kReceiverType = rdx;
  constexpr Register kExpected = rsi;
  const auto wrong_receiver = [&]() -> Label& {
    return throwing(runtime::throw_wrong_receiver, receiver, kExpected);
  };
  Label selected;
  if (opcode_ == Opcode::kInvokespecial) {
    mov(k32, kMethodRegister, BROMO_CALL(special_target));
    cmp(k8, BROMO_CALL(special_checks_receiver), 0);
    jcc(kEqual, selected);
    load_class(kReceiverType, receiver);
    mov(k32, kExpected, BROMO_OWN_METHOD(holder));
    check_subtype(kReceiverType, kExpected, wrong_receiver());
    return bind(selected);
  }

  load_and_profile_class(receiver);
  mov(k32, kReceiverType, kTypeRegister);
  if (opcode_ == Opcode::kInvokeinterface) {
    mov(k32, kExpected, BROMO_CALL(named_class));
    check_subtype(kReceiverType, kExpected, wrong_receiver());
  }
  Label by_interface;
  static_assert(Dispatch::kDirect < Dispatch::kVirtual &&
                Dispatch::kVirtual < Dispatch::kInterface);
  mov(k32, kMethodRegister, BROMO_CALL(method));
  cmp(k8, BROMO_CALL(dispatch), raw(Dispatch::kVirtual));
  jcc(kBelow, selected);
  jcc(kAbove, by_interface, Distance::kShort);
  select_virtual_method(kMethodRegister, kReceiverType);
  jmp(selected);
  bind(by_interface);
  select_interface_method(kMethodRegister, kReceiverType, kExpected, wrong_receiver());
  bind(selected);
}

void Interpreter::emit_invoke() {
  constexpr Register kFirstSlot = r9;
  constexpr Register kReceiver = kArgumentRegisters[0];
  static_assert(kFirstSlot == kArgumentRegisters.back());
  const bool may_have_appendix =
      opcode_ == Opcode::kInvokevirtual || opcode_ == Opcode::kInvokedynamic;

  resolve_call();
  movzx(rcx, k16, BROMO_CALL(argument_slots));
  lea(k64, kFirstSlot, Memory{rsp, rcx, Scale::k8, -kWord});
  if (invokes_with_receiver(opcode_)) {
    mov(k32, kReceiver, Memory{kFirstSlot});
    check_null(0, kReceiver);
    select_target(kReceiver);
  } else {
    mov(k32, kMethodRegister, BROMO_CALL(method));
  }
  if (may_have_appendix) {
    Label passed;
    mov(k32, rdx, BROMO_CALL(appendix));
    test(k32, rdx, rdx);
    jcc(kZero, passed, Distance::kShort);
    load_constants(rsi);
    load_reference(rsi, element_address(rsi, rdx, kReference, kScratch));
    push(rsi);
    bind(passed);
  }
  // Without reading a descriptor: what lies beyond the last argument does no harm.
  for (int32_t i = 0; i < kRegisterSlots; ++i) {
    mov(k64, kArgumentRegisters[i], Memory{kFirstSlot, -i * kWord});
  }
  or_(k32, kPosition, TemplateFrame::kCalling);
  store_position();
  if (is_step_) {
    push_step_return();
    return jmp(BROMO_LINKED(kMethodRegister, Method, entry));
  }

  // The runtime writes this field only when it resumes the frame, and then control never gets here.
  mov(k32, BROMO_FRAME(resume_depth), kEntry);
  Label is_observed;
  Label returned;
  test(k8, BROMO_THREAD(traced_events), kOnlyInterpret);
  jcc(kNotZero, is_observed);
  call_method();
  bind(returned);
  mov(k32, rcx, BROMO_FRAME(resume_depth));
  reload_registers();
  movzx(rdx, k16, BROMO_LINKED(rcx, ResolvedCall, argument_slots));
  if (may_have_appendix) {
    cmp(k32, BROMO_LINKED(rcx, ResolvedCall, appendix), 1);
    sbb(k32, rdx, -1);
  }
  mov(k64, Memory{rsp, rdx, Scale::k8, -kWord}, kResultRegister);
  movzx(rcx, k8, BROMO_LINKED(rcx, ResolvedCall, result_slots));
  sub(k64, rdx, rcx);
  lea(k64, rsp, Memory{rsp, rdx, Scale::k8});
  dispatch(length_);

  bind(is_observed);
  call(stubs.enter_method);
  jmp(returned);
}

// --- Entries

void Interpreter::build_frame() {
  constexpr Register kLocalsBytes = rax;
  movzx(kLocalsBytes, k16, BROMO_LINKED(kMethodRegister, Method, max_locals));
  movzx(r10, k16, BROMO_LINKED(kMethodRegister, Method, max_stack));
  shl(k32, kLocalsBytes, 3);
  lea(k32, r10, Memory{kLocalsBytes, r10, Scale::k8, kHeaderBytes + sizeof(FrameLink)});
  mov(k64, kScratch, rsp);
  sub(k64, kScratch, r10);
  cmp(k64, kScratch, BROMO_THREAD(stack_limit));
  jcc(kBelow, stubs.stack_overflow);

  enter_frame();
  mov(k32, kOwnMethodRegister, kMethodRegister);
  mov(k32, kPosition, BROMO_OWN_METHOD(bytecode));
  lea(k64, rsp, Memory{rbp, -kHeaderBytes});
  sub(k64, rsp, kLocalsBytes);
  mov(k32, BROMO_FRAME(method), kOwnMethodRegister);
  mov(k32, BROMO_FRAME(lock_mark), TemplateFrame::kNoLocks);
  // Slots beyond the locals are in the red zone.
  for (int32_t i = 0; i < kRegisterSlots; ++i) mov(k64, frame_slot(i), kArgumentRegisters[i]);
}

void Interpreter::emit_method_entry() {
  Label is_empty;
  Label has_body;
  Label has_stack_arguments;
  Label has_arguments;
  Label is_synchronized;
  Label is_locked;
  start_stub(stubs.interpret);
  start_template();
  cmp(k32, BROMO_LINKED(kMethodRegister, Method, bytecode_length), 1);
  jcc(kEqual, is_empty);
  bind(has_body);
  build_frame();
  cmp(k16, BROMO_OWN_METHOD(argument_slots), kRegisterSlots);
  jcc(kAbove, has_stack_arguments);
  bind(has_arguments);
  test(k8, BROMO_OWN_METHOD(access), AccessFlags::kSynchronized);
  jcc(kNotZero, is_synchronized);
  bind(is_locked);
  notify_entry();
  count_down(BROMO_OWN_METHOD(call_countdown), runtime::method_is_hot);
  dispatch(0);

  // The only constructor that calls no other is Object's.
  bind(is_empty);
  cmp(k8, BROMO_LINKED(kMethodRegister, Method, field_write_permit), ResolvedField::kInitialize);
  jcc(kNotEqual, has_body);
  test(k8, BROMO_LINKED(kMethodRegister, Method, access), AccessFlags::kStatic);
  jcc(kNotZero, has_body);
  mov(k32, rax, BROMO_LINKED(kMethodRegister, Method, holder));
  cmp(k32, BROMO_LINKED(rax, Class, super), 0);
  jcc(kNotEqual, has_body);
  Label needs_no_frame;
  test(k8, BROMO_THREAD(traced_events), kTraceInstructions | kTraceCalls);
  jcc(kZero, needs_no_frame, Distance::kShort);
  mov(k32, rax, kArgumentRegisters[0]);
  load_class(rax, rax);
  test_has_finalizer(rax);
  jcc(kZero, has_body);
  bind(needs_no_frame);
  construct_object();

  Label next;
  bind(has_stack_arguments);
  movzx(rcx, k16, BROMO_OWN_METHOD(argument_slots));
  sub(k32, rcx, kRegisterSlots);
  lea(k64, rdx, frame_slot(kRegisterSlots));
  bind(next);
  move(k64, Memory{rdx}, Memory{rbp, rcx, Scale::k8, sizeof(FrameLink) - kWord});
  sub(k64, rdx, kWord);
  sub(k32, rcx, 1);
  jcc(kNotZero, next);
  jmp(has_arguments);

  bind(is_synchronized);
  mov(k32, rdx, BROMO_OWN_METHOD(holder));
  load_mirror(rdx, rdx);
  test(k8, BROMO_OWN_METHOD(access), AccessFlags::kStatic);
  cmov(kZero, k32, rdx, kArgumentRegisters[0]);
  lock_method(rdx);
  jmp(is_locked);
}

void Interpreter::emit_resumptions() {
  const auto restore_stack = [&] {
    reload_registers();
    movzx(rcx, k16, BROMO_OWN_METHOD(max_locals));
    add(k32, rcx, BROMO_FRAME(resume_depth));
    neg(k64, rcx);
    lea(k64, rsp, Memory{rbp, rcx, Scale::k8, -kHeaderBytes});
  };
  start_stub(stubs.resume_at_instruction);
  restore_stack();
  dispatch(0);

  for (int32_t slots = 0; slots <= 2; ++slots) {
    start_stub(stubs.resume_after_call[slots]);
    restore_stack();
    for (int32_t i = 0; i < slots; ++i) push(kResultRegister);
    Label is_long;
    cmp(k8, Memory::linked(kPosition), raw(Opcode::kInvokeinterface));
    jcc(kAboveEqual, is_long, Distance::kShort);
    dispatch(info(Opcode::kInvokevirtual).length);
    bind(is_long);
    dispatch(info(Opcode::kInvokeinterface).length);
  }

  start_stub(stubs.resume_throwing);
  restore_stack();
  call(stubs.throw_exception);
  int3();

  start_stub(stubs.resume_after_monitor_enter);
  restore_stack();
  dispatch(info(Opcode::kMonitorenter).length);

  for (const bool is_reference : {false, true}) {
    start_stub(stubs.resume_returning[is_reference ? 1 : 0]);
    return_from_frame(is_reference);
  }
}

}  // namespace bromo::x64
