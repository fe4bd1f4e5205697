// How the interpreter calls a method, enters one, and resumes a frame.
#include "baseline/interpreter/interpreter.h"
#include "runtime/entry_points.h"

namespace bromo::baseline {

using enum Predicate;
using enum Size;
using enum ValueKind;

// --- Calls

#define BROMO_CALL(member) BROMO_LINKED(kEntry, ResolvedCall, member)

void Interpreter::resolve_call() {
  Label& slow = calling(runtime::resolve_call_operand, kEntry);
  load_resolved_word(slow);
  if (opcode_ != Opcode::kInvokedynamic) {
    branch(kAllClear, k8, BROMO_CALL(permits), call_permit(opcode_), slow);
    fence(Fence::kAcquire);  // A permit vouches for the entry, and for the state of its class.
    return resume();
  }
  Label compare;
  Label found;
  bind(compare);
  branch(kEqual, k32, BROMO_CALL(instruction), kPosition, found, Distance::kShort);
  load(k32, kEntry, BROMO_CALL(next), MemoryOrder::kAcquire);
  branch_if_not_zero(k32, kEntry, compare);
  jump(slow);
  bind(found);
  resume();
}

// Leaves the method register set. It changes the second and third argument registers.
void Interpreter::select_target(Register receiver) {
  constexpr Register kReceiverType = kArgumentRegisters[2];
  constexpr Register kExpected = kArgumentRegisters[1];
  const auto wrong_receiver = [&]() -> Label& {
    return throwing(runtime::throw_wrong_receiver, receiver, kExpected);
  };
  Label selected;
  if (opcode_ == Opcode::kInvokespecial) {
    load(k32, kMethodRegister, BROMO_CALL(special_target));
    branch_if_zero(k8, BROMO_CALL(special_checks_receiver), selected);
    load_class(kReceiverType, receiver);
    load(k32, kExpected, BROMO_OWN_METHOD(holder));
    check_subtype(kReceiverType, kExpected, wrong_receiver());
    return bind(selected);
  }

  load_and_profile_class(receiver);
  move(k32, kReceiverType, kTypeRegister);
  if (opcode_ == Opcode::kInvokeinterface) {
    load(k32, kExpected, BROMO_CALL(named_class));
    check_subtype(kReceiverType, kExpected, wrong_receiver());
  }
  Label by_interface;
  static_assert(Dispatch::kDirect < Dispatch::kVirtual &&
                Dispatch::kVirtual < Dispatch::kInterface);
  load(k32, kMethodRegister, BROMO_CALL(method));
  branch(kBelow, k8, BROMO_CALL(dispatch), raw(Dispatch::kVirtual), selected);
  branch(kAbove, k8, BROMO_CALL(dispatch), raw(Dispatch::kVirtual), by_interface, Distance::kShort);
  select_virtual_method(kMethodRegister, kReceiverType);
  jump(selected);
  bind(by_interface);
  select_interface_method(kMethodRegister, kReceiverType, kExpected, wrong_receiver());
  bind(selected);
}

void Interpreter::emit_invoke() {
  constexpr Register kFirstSlot = kArgumentRegisters.back();
  constexpr Register kReceiver = kArgumentRegisters[0];
  const bool may_have_appendix =
      opcode_ == Opcode::kInvokevirtual || opcode_ == Opcode::kInvokedynamic;

  resolve_call();
  load(k16, kCount, BROMO_CALL(argument_slots));
  load_address(k64, kFirstSlot, Memory{kStackPointer, kCount, Scale::k8, -kWord});
  if (invokes_with_receiver(opcode_)) {
    load(k32, kReceiver, Memory{kFirstSlot});
    check_null(0, kReceiver);
    select_target(kReceiver);
  } else {
    load(k32, kMethodRegister, BROMO_CALL(method));
  }
  if (may_have_appendix) {
    constexpr Register kIndex = kArgumentRegisters[2];
    constexpr Register kAppendix = kArgumentRegisters[1];
    Label passed;
    load(k32, kIndex, BROMO_CALL(appendix));
    branch_if_zero(k32, kIndex, passed, Distance::kShort);
    load_constants(kAppendix);
    load_reference(kAppendix, element_address(kAppendix, kIndex, kReference, kScratch));
    push(kAppendix);
    bind(passed);
  }
  load_argument_registers(kFirstSlot);
  binary(BinaryOp::kOr, k32, kPosition, kPosition, TemplateFrame::kCalling);
  store_position();
  if (!is_step_) return call_and_continue(may_have_appendix);
  restore_step_return();
  jump(BROMO_LINKED(kMethodRegister, Method, entry));
}

// Calls the selected method, and replaces its arguments by its result.
void Interpreter::call_and_continue(bool may_have_appendix) {
  constexpr Register kCall = kArgumentRegisters[3];
  constexpr Register kPopped = kArgumentRegisters[2];
  constexpr Register kResultSlots = kCall;
  Label is_traced;
  Label returned;
  Label has_appendix;
  Label counted;
  // The runtime writes this field only when it resumes the frame, and then control never gets here.
  store(k32, BROMO_FRAME(resume_depth), kEntry);
  branch(kAnySet, k8, BROMO_THREAD(traced_events), kOnlyInterpret, is_traced);
  call_method();
  bind(returned);
  load(k32, kCall, BROMO_FRAME(resume_depth));
  reload_registers();
  load(k16, kPopped, BROMO_LINKED(kCall, ResolvedCall, argument_slots));
  if (may_have_appendix) {
    branch_if_not_zero(k32, BROMO_LINKED(kCall, ResolvedCall, appendix), has_appendix,
                       Distance::kShort);
  }
  bind(counted);
  load(k8, kResultSlots, BROMO_LINKED(kCall, ResolvedCall, result_slots));
  subtract(k64, kPopped, kPopped, kResultSlots);
  set_stack_pointer(Memory{kStackPointer, kPopped, Scale::k8});
  // Without a result this lands below the stack pointer, where it does no harm.
  store(k64, Memory{kStackPointer, kResultSlots, Scale::k8, -kWord}, kResultRegister);
  dispatch(length_);

  if (may_have_appendix) {
    bind(has_appendix);
    increment(k32, kPopped);
    jump(counted);
  }
  bind(is_traced);
  call(stubs.enter_method);
  jump(returned);
}

// --- Entries

// Every argument register is stored, however few the locals are, so the frame first has room for
// that many.
void Interpreter::build_frame() {
  constexpr int32_t kFirstBytes = kHeaderBytes + kRegisterSlots * kWord;
  constexpr Register kFurtherBytes = kResultRegister;  // Of locals. It may be negative.
  constexpr Register kFrameBytes = kTemporary;
  load(k16, kFurtherBytes, BROMO_LINKED(kMethodRegister, Method, max_locals));
  load(k16, kFrameBytes, BROMO_LINKED(kMethodRegister, Method, max_stack));
  load_address(k64, kFurtherBytes,
               Memory::scaled(kFurtherBytes, Scale::k8, -kRegisterSlots * kWord));
  load_address(k32, kFrameBytes,
               Memory{kFurtherBytes, kFrameBytes, Scale::k8, kFirstBytes + sizeof(FrameLink)});
  subtract(k64, kScratch, kStackPointer, kFrameBytes);
  branch(kBelow, k64, kScratch, BROMO_THREAD(stack_limit), stubs.stack_overflow);

  enter_frame();
  move(k32, kOwnMethodRegister, kMethodRegister);
  load(k32, kPosition, BROMO_OWN_METHOD(bytecode));
  grow_stack(kFirstBytes);
  store(k32, BROMO_FRAME(method), kOwnMethodRegister);
  store(k32, BROMO_FRAME(lock_mark), TemplateFrame::kNoLocks);
  for (int32_t i = 0; i < kRegisterSlots; ++i) store(k64, frame_slot(i), kArgumentRegisters[i]);
  grow_stack(kFurtherBytes);
}

void Interpreter::emit_method_entry() {
  constexpr Register kType = kResultRegister;
  constexpr Register kLocal = kArgumentRegisters[2];
  constexpr Register kLocked = kArgumentRegisters[2];
  Label is_empty;
  Label has_body;
  Label has_stack_arguments;
  Label has_arguments;
  Label is_synchronized;
  Label is_locked;
  start_stub(stubs.interpret);
  start_template();
  branch(kEqual, k32, BROMO_LINKED(kMethodRegister, Method, bytecode_length), 1, is_empty);
  bind(has_body);
  build_frame();
  branch(kAbove, k16, BROMO_OWN_METHOD(argument_slots), kRegisterSlots, has_stack_arguments);
  bind(has_arguments);
  branch(kAnySet, k8, BROMO_OWN_METHOD(access), AccessFlags::kSynchronized, is_synchronized);
  bind(is_locked);
  notify_entry();
  count_down(BROMO_OWN_METHOD(call_countdown), runtime::method_is_hot);
  dispatch(0);

  // The only constructor that calls no other is Object's.
  bind(is_empty);
  branch(kNotEqual, k8, BROMO_LINKED(kMethodRegister, Method, field_write_permit),
         ResolvedField::kInitialize, has_body);
  branch(kAnySet, k8, BROMO_LINKED(kMethodRegister, Method, access), AccessFlags::kStatic,
         has_body);
  load(k32, kType, BROMO_LINKED(kMethodRegister, Method, holder));
  branch_if_not_zero(k32, BROMO_LINKED(kType, Class, super), has_body);
  Label needs_no_frame;
  branch(kAllClear, k8, BROMO_THREAD(traced_events), kTraceInstructions | kTraceCalls,
         needs_no_frame, Distance::kShort);
  move(k32, kType, kArgumentRegisters[0]);
  load_class(kType, kType);
  branch_on_finalizer(false, kType, has_body);
  bind(needs_no_frame);
  construct_object();

  Label next;
  bind(has_stack_arguments);
  load(k16, kCount, BROMO_OWN_METHOD(argument_slots));
  subtract(k32, kCount, kCount, kRegisterSlots);
  load_address(k64, kLocal, frame_slot(kRegisterSlots));
  bind(next);
  store(k64, Memory{kLocal}, Memory{kFramePointer, kCount, Scale::k8, sizeof(FrameLink) - kWord});
  subtract(k64, kLocal, kLocal, kWord);
  decrement_and_branch(kNotEqual, k32, kCount, next);
  jump(has_arguments);

  bind(is_synchronized);
  load(k32, kLocked, BROMO_OWN_METHOD(holder));
  load_mirror(kLocked, kLocked);
  move_if(kAllClear, k8, BROMO_OWN_METHOD(access), AccessFlags::kStatic, k32, kLocked,
          kArgumentRegisters[0]);
  lock_method(kLocked);
  jump(is_locked);
}

void Interpreter::emit_resumptions() {
  const auto restore_stack = [&] {
    reload_registers();
    load(k16, kCount, BROMO_OWN_METHOD(max_locals));
    add(k32, kCount, kCount, BROMO_FRAME(resume_depth));
    negate(k64, kCount, kCount);
    set_stack_pointer(Memory{kFramePointer, kCount, Scale::k8, -kHeaderBytes});
  };
  start_stub(stubs.resume_at_instruction);
  restore_stack();
  dispatch(0);

  for (int32_t slots = 0; slots <= 2; ++slots) {
    start_stub(stubs.resume_after_call[slots]);
    restore_stack();
    for (int32_t i = 0; i < slots; ++i) push(kResultRegister);
    Label is_long;
    branch(kAboveEqual, k8, Memory::linked(kPosition), raw(Opcode::kInvokeinterface), is_long,
           Distance::kShort);
    dispatch(info(Opcode::kInvokevirtual).length);
    bind(is_long);
    dispatch(info(Opcode::kInvokeinterface).length);
  }

  start_stub(stubs.resume_throwing);
  restore_stack();
  call(stubs.throw_exception);
  pad();

  start_stub(stubs.resume_after_monitor_enter);
  restore_stack();
  dispatch(info(Opcode::kMonitorenter).length);

  for (const bool is_reference : {false, true}) {
    start_stub(stubs.resume_returning[is_reference ? 1 : 0]);
    return_from_frame(is_reference);
  }
}

}  // namespace bromo::baseline
