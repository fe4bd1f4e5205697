// The stubs through which control passes between generated code and C++.
#include "codegen/stub_generator.h"

#include "codegen/handle_primitives.h"
#include "codegen/sequences/barrier_stubs.h"
#include "codegen/sequences/stub_assembler.h"
#include "runtime/entry_points.h"

namespace bromo::codegen {
namespace {

using enum Predicate;
using enum Size;

constexpr int32_t kWord = kSlotBytes;

// C++ has made objects that Java code may now publish by a race, as strings and clones are.
void publish_runtime_stores(JavaMasm& masm) { masm.fence(Fence::kStoreStore); }

void generate_method_entries() {
  const Memory entry = BROMO_LINKED(kMethodRegister, Method, entry);
  const Memory replacement = BROMO_LINKED(kMethodRegister, Method, replacement);
  StubAssembler masm;
  Label enter;
  Label as_it_is;
  Label forward;
  masm.start_stub(stubs.enter_method);
  masm.bind(enter);
  masm.branch(kAllClear, k8, BROMO_THREAD(traced_events), kOnlyInterpret, as_it_is,
              Distance::kShort);
  masm.branch_if_not_zero(k32, replacement, forward, Distance::kShort);
  masm.branch_if_zero(k32, BROMO_LINKED(kMethodRegister, Method, bytecode), as_it_is,
                      Distance::kShort);
  masm.move(k64, kScratch, Immediate::runtime_function(&stubs.interpret));
  masm.jump(Memory{kScratch});
  masm.bind(as_it_is);
  masm.jump(entry);

  masm.start_stub(stubs.forward_to_replacement);
  masm.bind(forward);
  masm.load(k32, kMethodRegister, replacement, MemoryOrder::kAcquire);
  masm.jump(enter);
  masm.install(CodeKind::kStub, "method entries");
}

// Pushing every slot leaves those that do not fit in registers where they belong.
void pass_slots(JavaMasm& masm, Register slots) {
  constexpr Register kFirstSlot = kResultRegister;
  constexpr Register kCount = kArgumentRegisters[3];
  Label next;
  Label pushed;
  masm.load_address(k64, kFirstSlot, Memory{kStackPointer, -kWord});
  masm.load(k16, kCount, BROMO_LINKED(kMethodRegister, Method, argument_slots));
  masm.bind(next);
  masm.decrement_and_branch(kLess, k32, kCount, pushed, Distance::kShort);
  masm.push(Memory{slots});
  masm.add(k64, slots, slots, kWord);
  masm.jump(next);
  masm.bind(pushed);
  masm.load_argument_registers(kFirstSlot);
}

void generate_call_java() {
  constexpr Register kThread = kCArgumentRegisters[0];
  constexpr Register kMethod = kCArgumentRegisters[1];
  constexpr Register kSlots = kCArgumentRegisters[2];
  constexpr Memory kOuterAnchor{kFramePointer, -int32_t{sizeof(EntryFrame)}};

  StubAssembler masm;
  Address entry = 0;
  masm.start_stub(entry);
  masm.enter_frame_from_c();
  masm.push(BROMO_MEMBER(kThread, ThreadRecord, anchor));
  for (const Register reg : kCalleeSavedRegisters) masm.push(reg);
  for (const FloatRegister reg : kCalleeSavedFloatRegisters) {
    masm.float_to_bits(k64, kScratch, reg);
    masm.push(kScratch);
  }
  masm.set_fixed_registers(kThread);
  masm.move(k32, kMethodRegister, kMethod);  // The low half of its address is its link.
  masm.store(k64, BROMO_THREAD(anchor), 0);
  publish_runtime_stores(masm);
  pass_slots(masm, kSlots);
  masm.call(stubs.enter_method);

  masm.move(k64, kCResultRegister, kResultRegister);
  masm.store(k64, BROMO_THREAD(anchor), kOuterAnchor);
  Memory kept = kOuterAnchor;
  for (const Register reg : kCalleeSavedRegisters) masm.load(k64, reg, kept = kept.plus(-kWord));
  for (const FloatRegister reg : kCalleeSavedFloatRegisters) {
    masm.move_float(Precision::kDouble, reg, kept = kept.plus(-kWord));
  }
  masm.return_to_c();
  masm.install(CodeKind::kEntry, "call_java");
  stubs.call_java = reinterpret_cast<decltype(stubs.call_java)>(entry);
}

class ExitStubs : StubAssembler {
 public:
  void generate();

 private:
  static constexpr Memory kSaved{kFramePointer, -int32_t{sizeof(SavedRegisters)}};
  static constexpr Register kResumption = kResultRegister;  // At `resume_`.

  static Memory saved(Register reg) { return kSaved.plus(kWord * raw(reg)); }
  static Memory saved(FloatRegister reg) {
    return kSaved.plus(int32_t{offsetof(SavedRegisters, floating)} + kWord * raw(reg));
  }

  void enter_exit_frame();
  // Also passes the thread as C's first argument.
  void set_anchor();
  // These two call the function in the scratch register, and end with the exit frame gone.
  void call_through_exit_frame();
  void call_and_leave_exit_frame();
  void emit_continuation_stubs(Address& leave_runtime);
  void emit_resumption();
  void emit_deoptimization(Address& stub, const Resumption* (*function)(Thread*));

  template <typename Function>
  void jump_with(Label& stub, Function* function, std::initializer_list<Source> arguments = {}) {
    prepare_runtime_call(Immediate::runtime_function(function), arguments);
    jump(stub);
  }

  Label unwind_;
  Label resume_;
};

void ExitStubs::enter_exit_frame() {
  enter_frame();
  grow_stack(sizeof(SavedRegisters));
  align_stack_for_c();
  for (uint8_t i = 0; i < kRegisterCount; ++i) {
    if (!is_fixed(Register{i})) store(k64, saved(Register{i}), Register{i});
  }
  for (uint8_t i = 0; i < kFloatRegisterCount; ++i) {
    store_float(Precision::kDouble, saved(FloatRegister{i}), FloatRegister{i});
  }
  set_anchor();
}

void ExitStubs::set_anchor() {
  store(k64, BROMO_THREAD(anchor), kFramePointer);
  move(k64, kCArgumentRegisters[0], kThreadRegister);
}

void ExitStubs::call_through_exit_frame() {
  enter_exit_frame();
  call_and_leave_exit_frame();
}

void ExitStubs::call_and_leave_exit_frame() {
  constexpr int32_t kArguments = sizeof(ThreadRecord::runtime_arguments) / kWord;
  for (int32_t i = 0; i < kArguments; ++i) {
    load(k64, kCArgumentRegisters[1 + i], BROMO_THREAD(runtime_arguments).plus(i * kWord));
  }
  call_c(kScratch);
  branch_if_not_zero(k32, BROMO_THREAD(pending_exception), unwind_);

  move(k64, kScratch, kCResultRegister);
  publish_runtime_stores(*this);
  store(k64, BROMO_THREAD(anchor), 0);
  for (uint8_t i = 0; i < kRegisterCount; ++i) {
    const Register reg{i};
    if (!is_fixed(reg) && reg != kScratch) load(k64, reg, saved(reg));
  }
  for (uint8_t i = 0; i < kFloatRegisterCount; ++i) {
    move_float(Precision::kDouble, FloatRegister{i}, saved(FloatRegister{i}));
  }
  leave_frame();
}

void ExitStubs::emit_resumption() {
  bind(unwind_);
  move(k64, kCArgumentRegisters[0], kThreadRegister);
  call_c(Immediate::runtime_function(runtime::unwind));
  move(k64, kResumption, kCResultRegister);

  bind(resume_);
  publish_runtime_stores(*this);
  store(k64, BROMO_THREAD(anchor), 0);
  load_stack_pointer(BROMO_MEMBER(kResumption, Resumption, sp));
  load(k64, kFramePointer, BROMO_MEMBER(kResumption, Resumption, fp));
  copy_bytes(kStackPointer, BROMO_MEMBER(kResumption, Resumption, image),
             BROMO_MEMBER(kResumption, Resumption, image_bytes));
  load(k64, kScratch, BROMO_MEMBER(kResumption, Resumption, pc));
  load(k64, kResultRegister, BROMO_MEMBER(kResumption, Resumption, value));
  jump(kScratch);
}

void ExitStubs::emit_deoptimization(Address& stub, const Resumption* (*function)(Thread*)) {
  start_stub(stub);
  enter_exit_frame();
  call_c(Immediate::runtime_function(function));
  move(k64, kResumption, kCResultRegister);
  jump(resume_);
}

void ExitStubs::emit_continuation_stubs(Address& leave_runtime) {
  start_stub(leave_runtime);
  set_fixed_registers(kCArgumentRegisters[0]);
  move(k64, kResumption, kCArgumentRegisters[1]);
  jump(resume_);

  start_stub(stubs.finish_suspended_call);
  set_stack_pointer(kSaved);
  align_stack_for_c();
  set_anchor();
  move(k64, kScratch, Immediate::runtime_function(runtime::finish_suspended_call));
  call_and_leave_exit_frame();
  ret();
}

void ExitStubs::generate() {
  Label then_return;
  start_stub(stubs.call_runtime);
  bind(then_return);
  call_through_exit_frame();
  ret();

  Label then_enter_method;
  bind(then_enter_method);
  call_through_exit_frame();
  jump(BROMO_LINKED(kMethodRegister, Method, entry));

  Label then_return_result;
  start_stub(stubs.return_from_runtime);
  bind(then_return_result);
  call_through_exit_frame();
  move(k64, kResultRegister, kScratch);
  ret();

  emit_resumption();
  Address leave_runtime = 0;
  emit_continuation_stubs(leave_runtime);
  emit_deoptimization(stubs.deoptimize, runtime::deoptimize);
  emit_deoptimization(stubs.deoptimize_invalidated, runtime::deoptimize_invalidated);

  start_stub(stubs.resume);
  add(k64, kResumption, kThreadRegister, offsetof(Thread, resumption));
  jump(resume_);

  start_stub(stubs.throw_from_caller);
  leave_frame();
  jump_with(then_return, runtime::throw_object, {kResultRegister});
  start_stub(stubs.throw_exception);
  jump_with(then_return, runtime::throw_object, {kResultRegister});
  start_stub(stubs.poll);
  jump_with(then_return, runtime::poll);
  start_stub(stubs.selection_error);
  jump_with(then_return, runtime::throw_selection_error, {kMethodRegister, kArgumentRegisters[0]});
  start_stub(stubs.link_native);
  jump_with(then_enter_method, runtime::link_native, {kMethodRegister});
  start_stub(stubs.stack_overflow);
  jump_with(then_enter_method, runtime::stack_overflow, {kMethodRegister});
  for (const int is_reference : {0, 1}) {
    start_stub(stubs.poll_at_return[is_reference]);
    jump_with(then_return_result, runtime::poll_at_return, {kResultRegister, is_reference});
  }
  install(CodeKind::kStub, "runtime calls");
  stubs.leave_runtime = reinterpret_cast<decltype(stubs.leave_runtime)>(leave_runtime);
}

}  // namespace

void generate_stubs() {
  generate_barrier_stubs();
  generate_method_entries();
  generate_call_java();
  ExitStubs{}.generate();
  generate_handle_primitives();
}

}  // namespace bromo::codegen
