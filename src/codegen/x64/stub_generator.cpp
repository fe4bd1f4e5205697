// The stubs through which control passes between generated code and C++.
#include "codegen/stub_generator.h"

#include "codegen/x64/barrier_stubs.h"
#include "codegen/x64/handle_primitives.h"
#include "codegen/x64/stub_assembler.h"
#include "runtime/entry_points.h"

namespace bromo::x64 {
namespace {

using enum Condition;
using enum Size;

constexpr int32_t kWord = kSlotBytes;

void load_register_arguments(MacroAssembler& masm, Register first_slot) {
  for (size_t i = 0; i < kArgumentRegisters.size(); ++i) {
    masm.mov(k64, kArgumentRegisters[i], Memory{first_slot, -kWord * static_cast<int32_t>(i)});
  }
}

void generate_method_entries() {
  const Memory entry = BROMO_LINKED(kMethodRegister, Method, entry);
  const Memory replacement = BROMO_LINKED(kMethodRegister, Method, replacement);
  StubAssembler masm;
  Label enter;
  Label as_it_is;
  Label forward;
  masm.start_stub(stubs.enter_method);
  masm.bind(enter);
  masm.test(k8, BROMO_THREAD(traced_events), kOnlyInterpret);
  masm.jcc(kZero, as_it_is, Distance::kShort);
  masm.cmp(k32, replacement, 0);
  masm.jcc(kNotEqual, forward, Distance::kShort);
  masm.cmp(k32, BROMO_LINKED(kMethodRegister, Method, bytecode), 0);
  masm.jcc(kEqual, as_it_is, Distance::kShort);
  masm.mov(k64, kScratch, Immediate::runtime_function(&stubs.interpret));
  masm.jmp(Memory{kScratch});
  masm.bind(as_it_is);
  masm.jmp(entry);

  masm.start_stub(stubs.forward_to_replacement);
  masm.bind(forward);
  masm.mov(k32, kMethodRegister, replacement);
  masm.jmp(enter);
  masm.install(CodeKind::kStub, "method entries");
}

void generate_call_java() {
  constexpr Register kKeptForC[] = {rbx, r12, r13, r14, r15};
  constexpr Memory kOuterAnchor{rbp, -int32_t{sizeof(EntryFrame)}};

  StubAssembler masm;
  Address entry = 0;
  masm.start_stub(entry);
  masm.enter_frame();
  masm.push(BROMO_MEMBER(rdi, ThreadRecord, anchor));
  for (const Register reg : kKeptForC) masm.push(reg);
  masm.set_fixed_registers(rdi);
  masm.mov(k32, kMethodRegister, rsi);  // The low half of its address is its link.
  masm.mov(k64, BROMO_THREAD(anchor), 0);

  // Pushing every slot leaves those that do not fit in registers where they belong.
  Label next;
  Label pushed;
  masm.lea(k64, rax, Memory{rsp, -kWord});
  masm.movzx(rcx, k16, BROMO_LINKED(kMethodRegister, Method, argument_slots));
  masm.bind(next);
  masm.sub(k32, rcx, 1);
  masm.jcc(kSign, pushed, Distance::kShort);
  masm.push(Memory{rdx});
  masm.add(k64, rdx, kWord);
  masm.jmp(next);
  masm.bind(pushed);
  load_register_arguments(masm, rax);
  masm.call(stubs.enter_method);

  masm.mov(k64, rcx, kOuterAnchor);
  masm.mov(k64, BROMO_THREAD(anchor), rcx);
  Memory kept = kOuterAnchor;
  for (const Register reg : kKeptForC) {
    kept = kept.plus(-kWord);
    masm.mov(k64, reg, kept);
  }
  masm.leave();
  masm.ret();
  masm.install(CodeKind::kEntry, "call_java");
  stubs.call_java = reinterpret_cast<decltype(stubs.call_java)>(entry);
}

class ExitStubs : StubAssembler {
 public:
  void generate();

 private:
  static constexpr Memory kSaved{rbp, -int32_t{sizeof(SavedRegisters)}};

  static Memory saved(Register reg) { return kSaved.plus(kWord * raw(reg)); }
  static Memory saved(XmmRegister reg) {
    return kSaved.plus(int32_t{offsetof(SavedRegisters, floating)} + kWord * raw(reg));
  }
  static bool is_saved(Register reg) {
    return reg != rsp && reg != rbp && reg != kThreadRegister && reg != window_register();
  }

  void enter_exit_frame();
  // Calls the function in the scratch register, and ends with the exit frame gone.
  void call_through_exit_frame();
  void call_and_leave_exit_frame();
  void emit_continuation_stubs(Address& leave_runtime);
  void emit_resumption();
  void emit_deoptimization(Address& stub, const Resumption* (*function)(Thread*));

  template <typename Function>
  void jump_with(Label& stub, Function* function, std::initializer_list<Source> arguments = {}) {
    prepare_runtime_call(Immediate::runtime_function(function), arguments);
    jmp(stub);
  }

  Label unwind_;
  Label resume_;
};

void ExitStubs::enter_exit_frame() {
  enter_frame();
  sub(k64, rsp, sizeof(SavedRegisters));
  and_(k64, rsp, -16);
  for (uint8_t i = 0; i < kRegisterCount; ++i) {
    if (is_saved(Register{i})) mov(k64, saved(Register{i}), Register{i});
    mov_float(Precision::kDouble, saved(XmmRegister{i}), XmmRegister{i});
  }
  mov(k64, BROMO_THREAD(anchor), rbp);
  mov(k64, rdi, kThreadRegister);
}

void ExitStubs::call_through_exit_frame() {
  enter_exit_frame();
  call_and_leave_exit_frame();
}

void ExitStubs::call_and_leave_exit_frame() {
  mov(k64, rsi, BROMO_THREAD(runtime_arguments));
  mov(k64, rdx, BROMO_THREAD(runtime_arguments).plus(kWord));
  mov(k64, rcx, BROMO_THREAD(runtime_arguments).plus(2 * kWord));
  call(kScratch);
  cmp(k32, BROMO_THREAD(pending_exception), 0);
  jcc(kNotEqual, unwind_);

  mov(k64, kScratch, rax);
  mov(k64, BROMO_THREAD(anchor), 0);
  for (uint8_t i = 0; i < kRegisterCount; ++i) {
    const Register reg{i};
    if (is_saved(reg) && reg != kScratch) mov(k64, reg, saved(reg));
    mov_float(Precision::kDouble, XmmRegister{i}, saved(XmmRegister{i}));
  }
  leave();
}

void ExitStubs::emit_resumption() {
  bind(unwind_);
  mov(k64, rdi, kThreadRegister);
  mov(k64, rax, Immediate::runtime_function(runtime::unwind));
  call(rax);

  bind(resume_);
  mov(k64, BROMO_THREAD(anchor), 0);
  mov(k64, rsp, BROMO_MEMBER(rax, Resumption, sp));
  mov(k64, rbp, BROMO_MEMBER(rax, Resumption, fp));
  mov(k64, rcx, BROMO_MEMBER(rax, Resumption, image_bytes));
  Label copied;
  test(k64, rcx, rcx);
  jcc(kZero, copied, Distance::kShort);
  mov(k64, rsi, BROMO_MEMBER(rax, Resumption, image));
  mov(k64, rdi, rsp);
  rep_movs(k8);
  bind(copied);
  mov(k64, kScratch, BROMO_MEMBER(rax, Resumption, pc));
  mov(k64, kResultRegister, BROMO_MEMBER(rax, Resumption, value));
  jmp(kScratch);
}

void ExitStubs::emit_deoptimization(Address& stub, const Resumption* (*function)(Thread*)) {
  start_stub(stub);
  enter_exit_frame();
  mov(k64, rax, Immediate::runtime_function(function));
  call(rax);
  jmp(resume_);
}

void ExitStubs::emit_continuation_stubs(Address& leave_runtime) {
  start_stub(leave_runtime);
  set_fixed_registers(rdi);
  mov(k64, rax, rsi);
  jmp(resume_);

  start_stub(stubs.finish_suspended_call);
  lea(k64, rsp, kSaved);
  and_(k64, rsp, -16);
  mov(k64, BROMO_THREAD(anchor), rbp);
  mov(k64, rdi, kThreadRegister);
  mov(k64, kScratch, Immediate::runtime_function(runtime::finish_suspended_call));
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
  jmp(BROMO_LINKED(kMethodRegister, Method, entry));

  Label then_return_result;
  start_stub(stubs.return_from_runtime);
  bind(then_return_result);
  call_through_exit_frame();
  mov(k64, kResultRegister, kScratch);
  ret();

  emit_resumption();
  Address leave_runtime = 0;
  emit_continuation_stubs(leave_runtime);
  emit_deoptimization(stubs.deoptimize, runtime::deoptimize);
  emit_deoptimization(stubs.deoptimize_invalidated, runtime::deoptimize_invalidated);

  start_stub(stubs.resume);
  mov(k64, rax, kThreadRegister);
  add(k64, rax, offsetof(Thread, resumption));
  jmp(resume_);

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
    jump_with(then_return_result, runtime::poll_at_return,
              {kResultRegister, Immediate{is_reference}});
  }
  install(CodeKind::kStub, "runtime calls");
  stubs.leave_runtime = reinterpret_cast<decltype(stubs.leave_runtime)>(leave_runtime);
}

}  // namespace
}  // namespace bromo::x64

namespace bromo::codegen {

void generate_stubs() {
  x64::generate_barrier_stubs();
  x64::generate_method_entries();
  x64::generate_call_java();
  x64::ExitStubs{}.generate();
  x64::generate_handle_primitives();
}

}  // namespace bromo::codegen
