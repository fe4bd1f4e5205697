// Generates the interpreter: each template once, with operands decoded from the bytecode at run
// time.
//
// The stack pointer is the top of the operand stack, so a call's last arguments are already where
// the callee expects them. The position register points at the current instruction.
#include "baseline/baseline.h"
#include "baseline/interpreted_switch.h"
#include "baseline/x64/templates.h"
#include "linker/well_known.h"
#include "runtime/entry_points.h"

namespace bromo::x64 {
namespace {

using classfile::kOpcodeCount;
using classfile::Tag;
using enum Condition;
using enum Size;
using enum ValueKind;

constexpr Register kScratch = kScratchRegister;
constexpr Register kPosition = kPositionRegister;
constexpr Register kEntry = kEntryRegister;
constexpr int32_t kWord = kSlotBytes;
constexpr int32_t kRegisterSlots = kArgumentRegisters.size();
constexpr int32_t kHeaderBytes = sizeof(TemplateFrame);

// No template looks deeper into the operand stack than this.
constexpr uint32_t kVisibleSlots = 4;

#define BROMO_OWN_METHOD(member) BROMO_MEMBER(kOwnMethodRegister, Method, member)
#define BROMO_CALL(member) BROMO_MEMBER(kEntry, ResolvedCall, member)

constexpr bool has_step(Opcode opcode) {
  return is_between(opcode, Opcode::kLdc, Opcode::kLdc2W) ||
         is_between(opcode, Opcode::kGetstatic, Opcode::kNew) || opcode == Opcode::kAnewarray ||
         opcode == Opcode::kCheckcast || opcode == Opcode::kInstanceof ||
         opcode == Opcode::kMultianewarray;
}

class Interpreter final : Templates {
 public:
  Interpreter()
      : Templates{Memory{rsp, (kVisibleSlots - 1) * kWord}, 2 * kVisibleSlots, kPosition} {}

  void generate();

 private:
  void with_profile(FunctionRef<void(Memory)> update) override;

  void start_template() { stack_.reset(kVisibleSlots, 0); }
  void commit_stack();
  void dispatch(uint32_t advance);
  // Ends a template that falls through.
  void finish();

  void load_operand(Register to, int32_t offset, Size size, bool is_signed);
  void load_resolved_word();
  Memory local_operand();
  void load_constants(Register to);
  void reload_registers();

  void emit_template(Opcode opcode);
  bool emit_local_access(Opcode opcode);
  void emit_wide();
  void emit_ldc();
  void emit_ldc2();
  void load_pool_entry(Register entry, Register index);
  void take_branch(Size offset_size);
  void emit_conditional_branch();
  void emit_subroutine_call();
  void emit_switch();
  void emit_return();
  void emit_field_access();
  void resolve_call();
  void select_target(Register receiver);
  void emit_invoke();
  void resolve_class();
  void emit_new();
  void emit_new_primitive_array();
  void emit_new_reference_array();
  void emit_new_multi_array();

  void emit_method_entry();
  void build_frame();
  void emit_resumptions();
  void emit_observation();
  void emit_tables();

  Opcode opcode_ = Opcode::kNop;
  uint32_t length_ = 0;
  bool is_wide_ = false;
  bool is_step_ = false;  // The template is being generated as one of TemplateStubs::step.

  Label templates_[kOpcodeCount];
  Label dispatch_table_;
  Label plain_table_;

  Label observe_any_;
  Label observe_return_;
  Label narrowing_table_;
  Label back_edge_;
};

void Interpreter::with_profile(FunctionRef<void(Memory)> update) {
  Label unprofiled;
  mov(k32, kRecordRegister, BROMO_OWN_METHOD(profile));
  test(k32, kRecordRegister, kRecordRegister);
  jcc(kZero, unprofiled, Distance::kShort);
  mov(k32, kScratch, kPosition);
  sub(k32, kScratch, BROMO_OWN_METHOD(bytecode));
  add(k32, kScratch, kScratch);
  add(k32, kScratch, BROMO_MEMBER(kRecordRegister, Profile, record_index));
  movzx(kScratch, k16, Memory{kScratch});
  static_assert(Profile::kRecordAlignment == 8);
  lea(k32, kRecordRegister, Memory{kRecordRegister, kScratch, Scale::k8});
  update(Memory{kRecordRegister});
  bind(unprofiled);
}

// --- Dispatch

// It keeps the flags. Pushed slots are in the red zone until the stack pointer follows.
void Interpreter::commit_stack() {
  stack_.flush();
  const int32_t popped = int32_t{kVisibleSlots} - static_cast<int32_t>(stack_.depth());
  if (popped != 0) lea(k64, rsp, Memory{rsp, popped * kWord});
  start_template();
}

void Interpreter::dispatch(uint32_t advance) {
  movzx(rax, k8, Memory{kPosition, static_cast<int32_t>(advance)});
  if (advance != 0) add(k32, kPosition, advance);
  jmp(Memory::table(dispatch_table_, rax, Scale::k8));
}

void Interpreter::finish() {
  commit_stack();
  if (!is_step_) return dispatch(length_);
  push(kStepReturnRegister);
  ret();
}

// --- Operands

// A signed operand fills all 64 bits, unless it is a single byte.
void Interpreter::load_operand(Register to, int32_t offset, Size size, bool is_signed) {
  const Memory operand{kPosition, offset};
  if (size == k8) return load_value(is_signed ? kByte : kBoolean, to, operand);
  movzx(to, size, operand);
  if (size == k16) {
    rol(k16, to, 8);
  } else {
    bswap(k32, to);
  }
  if (is_signed) movsx(k64, to, size, to);
}

void Interpreter::load_resolved_word() {
  load_operand(kEntry, 1, k16, false);
  mov(k32, kScratch, BROMO_OWN_METHOD(resolved));
  mov(k32, kEntry, Memory{kScratch, kEntry, Scale::k4});
  test(k32, kEntry, kEntry);
}

Memory Interpreter::local_operand() {
  load_operand(kRecordRegister, is_wide_ ? 2 : 1, is_wide_ ? k16 : k8, false);
  neg(k64, kRecordRegister);
  return {rbp, kRecordRegister, Scale::k8, TemplateFrame::slot_offset(0)};
}

// The array of resolved constants in the mirror of the method's keeper.
void Interpreter::load_constants(Register to) {
  mov(k32, to, BROMO_OWN_METHOD(version));
  mov(k32, to, BROMO_MEMBER(to, ClassVersion, keeper));
  load_mirror(to, to);
  load_reference(to, field_address(to, kMirrorConstantsOffset));
}

void Interpreter::reload_registers() {
  mov(k32, kOwnMethodRegister, BROMO_FRAME(method));
  mov(k32, kPosition, BROMO_FRAME(position));
  and_(k32, kPosition, ~TemplateFrame::kCalling);
}

// --- Locals and constants

bool Interpreter::emit_local_access(Opcode opcode) {
  if (is_between(opcode, Opcode::kIload, Opcode::kAload)) {
    const ValueKind kind = kind_in_group(distance(Opcode::kIload, opcode));
    const Register value = stack_.temporary();
    mov(size_of(kind), value, local_operand());
    stack_.push(kind, value);
  } else if (is_between(opcode, Opcode::kIstore, Opcode::kAstore)) {
    stack_.pop_to(kind_in_group(distance(Opcode::kIstore, opcode)), local_operand());
  } else if (opcode == Opcode::kIinc) {
    load_operand(rax, is_wide_ ? 4 : 2, is_wide_ ? k16 : k8, true);
    increment(local_operand(), rax);
  } else if (opcode == Opcode::kRet) {
    mov(k32, kPosition, local_operand());
    add(k32, kPosition, BROMO_OWN_METHOD(bytecode));
    length_ = 0;
  } else {
    return false;
  }
  finish();
  return true;
}

void Interpreter::emit_wide() {
  using enum Opcode;
  is_wide_ = true;
  for (const Opcode opcode : {kIinc, kIload, kLload, kFload, kDload, kAload, kIstore, kLstore,
                              kFstore, kDstore, kAstore, kRet}) {
    Label other;
    cmp(k8, Memory{kPosition, 1}, raw(opcode));
    jcc(kNotEqual, other, Distance::kShort);
    length_ = opcode == kIinc ? 6 : 4;
    emit_local_access(opcode);
    bind(other);
  }
  ud2();
  is_wide_ = false;
}

// The address of the entry's tag in the class file.
void Interpreter::load_pool_entry(Register entry, Register index) {
  load_operand(index, 1, opcode_ == Opcode::kLdc ? k8 : k16, false);
  mov(k32, kTypeRegister, BROMO_OWN_METHOD(version));
  mov(k32, entry, BROMO_MEMBER(kTypeRegister, ClassVersion, pool_offsets));
  mov(k32, entry, Memory{entry, index, Scale::k4});
  add(k32, entry, BROMO_MEMBER(kTypeRegister, ClassVersion, class_file));
}

void Interpreter::emit_ldc() {
  const Register value = stack_.temporary();
  const Register entry = stack_.temporary();
  const Register word = stack_.temporary();
  Label& slow = calling(runtime::load_constant_operand, value);
  Label not_number;
  Label not_class;
  Label loaded;
  load_pool_entry(entry, word);
  cmp(k8, Memory{entry}, raw(Tag::kFloat));
  jcc(kAbove, not_number, Distance::kShort);
  mov(k32, value, Memory{entry, 1});
  bswap(k32, value);
  jmp(loaded);

  bind(not_number);
  mov(k32, kScratch, BROMO_OWN_METHOD(resolved));
  mov(k32, word, Memory{kScratch, word, Scale::k4});
  test(k32, word, word);
  jcc(kZero, slow);
  cmp(k8, Memory{entry}, raw(Tag::kClass));
  jcc(kNotEqual, not_class, Distance::kShort);
  load_mirror(value, word);
  jmp(loaded);

  bind(not_class);
  cmp(k8, Memory{entry}, raw(Tag::kDynamic));
  jcc(kEqual, slow);
  load_constants(value);
  load_reference(value, element_address(value, word, kReference, kScratch));
  bind(loaded);
  resume();
  stack_.push(kInt, value);
  finish();
}

void Interpreter::emit_ldc2() {
  const Register value = stack_.temporary();
  const Register entry = stack_.temporary();
  load_pool_entry(entry, value);
  cmp(k8, Memory{entry}, raw(Tag::kDynamic));
  jcc(kEqual, calling(runtime::load_constant_operand, value));
  mov(k64, value, Memory{entry, 1});
  bswap(k64, value);
  resume();
  stack_.push(kLong, value);
  finish();
}

// --- Control

void Interpreter::take_branch(Size offset_size) {
  load_operand(rax, 1, offset_size, true);
  add(k32, kPosition, rax);
  test(k32, rax, rax);
  jcc(kLessEqual, back_edge_);
  dispatch(0);
}

void Interpreter::emit_conditional_branch() {
  Label taken;
  const Condition condition = compare_for_branch(opcode_);
  commit_stack();
  jcc(condition, taken, Distance::kShort);
  count_branch(false);
  dispatch(length_);
  bind(taken);
  count_branch(true);
  take_branch(k16);
}

void Interpreter::emit_subroutine_call() {
  lea(k32, rax, Memory{kPosition, static_cast<int32_t>(length_)});
  sub(k32, rax, BROMO_OWN_METHOD(bytecode));
  push(rax);
  take_branch(opcode_ == Opcode::kJsr ? k16 : k32);
}

void Interpreter::emit_switch() {
  mov(k32, rdi, kOwnMethodRegister);
  mov(k32, rsi, kPosition);
  pop(rdx);
  call_leaf(baseline::take_switch);
  cmp(k32, rax, kPosition);
  mov(k32, kPosition, rax);
  jcc(kBelowEqual, back_edge_);
  dispatch(0);
}

void Interpreter::emit_return() {
  Label unlocked;
  Label has_locks;
  cmp(k32, BROMO_FRAME(lock_mark), -1);
  jcc(kNotEqual, has_locks, Distance::kShort);
  bind(unlocked);
  return_value(returned_kind(opcode_), [&] {
    // With the kind's mask and sign bit: ((value & mask) ^ sign) - sign.
    movzx(rcx, k8, BROMO_OWN_METHOD(result_kind));
    const Memory mask = Memory::table(narrowing_table_, rcx, Scale::k8);
    and_(k32, kResultRegister, mask);
    xor_(k32, kResultRegister, mask.plus(4));
    sub(k32, kResultRegister, mask.plus(4));
  });
  bind(has_locks);
  release_locks();
  jmp(unlocked);
}

// --- Fields

void Interpreter::emit_field_access() {
  const bool is_static = is_static_access(opcode_);
  const Memory permits = BROMO_MEMBER(kEntry, ResolvedField, permits);
  Label& slow = calling(runtime::resolve_field_operand, kEntry);
  load_resolved_word();
  jcc(kZero, slow);
  if (is_field_read(opcode_)) {
    test(k8, permits, field_permit(opcode_, 0));
  } else {
    movzx(kScratch, k8, BROMO_OWN_METHOD(field_write_permit));
    if (is_static) shl(k32, kScratch, ResolvedField::kStaticShift);
    test(k8, permits, kScratch);
  }
  jcc(kZero, slow);
  resume();

  // The commonest first.
  for (const ValueKind kind :
       {kReference, kInt, kBoolean, kLong, kByte, kChar, kDouble, kFloat, kShort}) {
    Label other;
    cmp(k8, BROMO_MEMBER(kEntry, ResolvedField, kind), raw(kind));
    jcc(kNotEqual, other);
    stack_.reserve(kEntry);
    if (is_field_read(opcode_)) {
      get_field(kind, is_static, nullptr);
    } else {
      put_field(kind, is_static, nullptr);
    }
    finish();
    bind(other);
  }
  ud2();
}

// --- Calls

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
    push(kStepReturnRegister);
    return jmp(BROMO_MEMBER(kMethodRegister, Method, entry));
  }

  // The runtime writes this field only when it resumes the frame, and then control never gets here.
  mov(k32, BROMO_FRAME(resume_depth), kEntry);
  Label is_observed;
  Label returned;
  test(k8, BROMO_THREAD(observation), kOnlyInterpret);
  jcc(kNotZero, is_observed);
  call_method();
  bind(returned);
  mov(k32, rcx, BROMO_FRAME(resume_depth));
  reload_registers();
  movzx(rdx, k16, BROMO_MEMBER(rcx, ResolvedCall, argument_slots));
  if (may_have_appendix) {
    cmp(k32, BROMO_MEMBER(rcx, ResolvedCall, appendix), 1);
    sbb(k32, rdx, -1);
  }
  mov(k64, Memory{rsp, rdx, Scale::k8, -kWord}, kResultRegister);
  movzx(rcx, k8, BROMO_MEMBER(rcx, ResolvedCall, result_slots));
  sub(k64, rdx, rcx);
  lea(k64, rsp, Memory{rsp, rdx, Scale::k8});
  dispatch(length_);

  bind(is_observed);
  call(stubs.enter_method);
  jmp(returned);
}

// --- Classes and allocation

void Interpreter::resolve_class() {
  load_resolved_word();
  jcc(kZero, calling(runtime::resolve_class_operand, kEntry));
  resume();
}

void Interpreter::emit_new() {
  stack_.reserve(kEntry);
  allocate_object(0, [&](Register result) {
    Label& slow = calling(runtime::allocate_operand, result);
    load_resolved_word();
    jcc(kZero, slow);
    cmp(k8, BROMO_MEMBER(kEntry, Class, state), raw(ClassState::kInitialized));
    jcc(kNotEqual, slow);
    test(k16, BROMO_MEMBER(kEntry, Class, access),
         AccessFlags::kAbstract | AccessFlags::kInterface);
    jcc(kNotZero, slow);
    allocate_instance(result, kEntry, slow);
  });
}

void Interpreter::emit_new_primitive_array() {
  stack_.reserve(kEntry);
  const Register length = stack_.temporary();
  allocate_object(1, [&](Register result) {
    Label& slow = calling(runtime::allocate_operand, result);
    stack_.copy_to(length, kInt);
    load_operand(kRecordRegister, 1, k8, false);
    mov(k64, kEntry, Immediate::runtime_function(linker::well_known.primitives));
    mov(k32, kEntry, Memory{kEntry, kRecordRegister, Scale::k8});
    mov(k32, kEntry, BROMO_MEMBER(kEntry, Class, array_class));
    // The low two bits of a primitive kind are the log2 of its size.
    and_(k32, kRecordRegister, 3);
    Label allocated;
    for (const ValueKind kind : {kByte, kInt, kChar, kLong}) {
      Label other;
      cmp(k32, kRecordRegister, size_log2(kind));
      jcc(kNotEqual, other, Distance::kShort);
      allocate_array(result, kEntry, kind, length, slow);
      jmp(allocated);
      bind(other);
    }
    bind(allocated);
  });
}

void Interpreter::emit_new_reference_array() {
  stack_.reserve(kEntry);
  const Register length = stack_.temporary();
  allocate_object(1, [&](Register result) {
    Label& slow = calling(runtime::allocate_operand, result);
    stack_.copy_to(length, kInt);
    load_resolved_word();
    jcc(kZero, slow);
    mov(k32, kEntry, BROMO_MEMBER(kEntry, Class, array_class));
    test(k32, kEntry, kEntry);
    jcc(kZero, slow);
    allocate_array(result, kEntry, kReference, length, slow);
  });
}

void Interpreter::emit_new_multi_array() {
  store_position();
  call_runtime(runtime::allocate_operand);
  load_operand(rcx, 3, k8, false);
  lea(k64, rsp, Memory{rsp, rcx, Scale::k8});
  push(kScratch);
}

void Interpreter::emit_template(Opcode opcode) {
  using enum Opcode;
  opcode_ = opcode;
  length_ = info(opcode).length;
  start_template();
  if (emit_local_access(opcode)) return;
  if (is_return(opcode)) return emit_return();
  if (is_field_access(opcode)) return emit_field_access();
  if (is_invoke(opcode)) return emit_invoke();
  if (is_branch(opcode) && falls_through(opcode)) return emit_conditional_branch();

  const auto resolve = [&] { resolve_class(); };
  switch (opcode) {
    case kBipush:
    case kSipush:
      load_operand(rax, 1, opcode == kBipush ? k8 : k16, true);
      push(rax);
      break;
    case kLdc:
    case kLdcW: return emit_ldc();
    case kLdc2W: return emit_ldc2();
    case kGoto: return take_branch(k16);
    case kGotoW: return take_branch(k32);
    case kJsr:
    case kJsrW: return emit_subroutine_call();
    case kTableswitch:
    case kLookupswitch: return emit_switch();
    case kWide: return emit_wide();
    case kNew: emit_new(); break;
    case kNewarray: emit_new_primitive_array(); break;
    case kAnewarray: emit_new_reference_array(); break;
    case kMultianewarray: emit_new_multi_array(); break;
    case kCheckcast:
      stack_.reserve(kEntry);
      check_cast(nullptr, resolve);
      break;
    case kInstanceof:
      stack_.reserve(kEntry);
      instance_of(nullptr, resolve);
      break;
    default: BROMO_CHECK(emit_plain(opcode));
  }
  finish();
}

// --- Entries

void Interpreter::build_frame() {
  constexpr Register kLocalsBytes = rax;
  const auto callee = [](size_t member) {
    return Memory{kMethodRegister, static_cast<int32_t>(member)};
  };
  movzx(kLocalsBytes, k16, callee(offsetof(Method, max_locals)));
  movzx(r10, k16, callee(offsetof(Method, max_stack)));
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
  cmp(k32, BROMO_MEMBER(kMethodRegister, Method, bytecode_length), 1);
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
  cmp(k8, BROMO_MEMBER(kMethodRegister, Method, field_write_permit), ResolvedField::kInitialize);
  jcc(kNotEqual, has_body);
  test(k8, BROMO_MEMBER(kMethodRegister, Method, access), AccessFlags::kStatic);
  jcc(kNotZero, has_body);
  mov(k32, rax, BROMO_MEMBER(kMethodRegister, Method, holder));
  cmp(k32, BROMO_MEMBER(rax, Class, super), 0);
  jcc(kNotEqual, has_body);
  Label needs_no_frame;
  test(k8, BROMO_THREAD(observation), kObserveInstructions | kObserveCalls);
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
    cmp(k8, Memory{kPosition}, raw(Opcode::kInvokeinterface));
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

// What each instruction starts with once `observe_instructions` has been called.
void Interpreter::emit_observation() {
  Label notify;
  Label proceed;
  bind(observe_return_);
  test(k8, BROMO_THREAD(observation), kObserveCalls | kObserveReturns);
  jcc(kNotZero, notify, Distance::kShort);
  bind(observe_any_);
  test(k8, BROMO_THREAD(observation), kObserveInstructions);
  jcc(kNotZero, notify, Distance::kShort);
  mov(k32, kScratch, BROMO_OWN_METHOD(probes));
  test(k32, kScratch, kScratch);
  jcc(kZero, proceed, Distance::kShort);
  add(k32, kScratch, kPosition);
  sub(k32, kScratch, BROMO_OWN_METHOD(bytecode));
  cmp(k8, Memory{kScratch}, 0);
  jcc(kNotEqual, notify, Distance::kShort);
  bind(proceed);
  movzx(rax, k8, Memory{kPosition});
  jmp(Memory::table(plain_table_, rax, Scale::k8));

  bind(notify);
  store_position();
  call_runtime(runtime::observe_instruction);
  test(k64, kScratch, kScratch);
  jcc(kZero, proceed);
  jmp(kScratch);
}

void Interpreter::emit_tables() {
  start_stub(template_stubs.dispatch_table);
  for (Label* table : {&dispatch_table_, &plain_table_}) {
    bind(*table);
    for (Label& label : templates_) emit_address64(label);
  }
  start_stub(template_stubs.observing_table);
  for (uint8_t number = 0; number < kOpcodeCount; ++number) {
    emit_address64(is_return(Opcode{number}) ? observe_return_ : observe_any_);
  }

  bind(narrowing_table_);
  for (uint8_t number = 0; number <= raw(kInt); ++number) {
    const ValueKind kind{number};
    const uint32_t bits = kind == kBoolean ? 1 : 8 * size_in_bytes(kind);
    emit32(static_cast<uint32_t>((uint64_t{1} << bits) - 1));
    emit32(kind == kByte || kind == kShort ? 1U << (bits - 1) : 0);
  }
}

void Interpreter::generate() {
  emit_method_entry();
  bind(back_edge_);
  poll_in_loop();
  count_down(BROMO_OWN_METHOD(loop_countdown), runtime::loop_is_hot);
  dispatch(0);

  for (uint8_t number = 0; number < kOpcodeCount; ++number) {
    align(16);
    bind(templates_[number]);
    emit_template(Opcode{number});
  }

  emit_resumptions();
  emit_observation();
  emit_runtime_calls();

  start_stub(template_stubs.first_step);
  is_step_ = true;
  for (uint8_t number = 0; number < kOpcodeCount; ++number) {
    if (!has_step(Opcode{number})) continue;
    start_stub(template_stubs.step[number]);
    pop(kStepReturnRegister);
    mov(k32, kOwnMethodRegister, BROMO_FRAME(method));
    emit_template(Opcode{number});
  }

  emit_runtime_calls();
  emit_tables();
  install(CodeKind::kInterpreter, "interpreter");
}

}  // namespace
}  // namespace bromo::x64

namespace bromo::baseline {

void generate_interpreter() {
  x64::generate_template_stubs();
  x64::Interpreter{}.generate();
}

bool observes_instructions() {
  return load_acquire(*at_address<Address>(x64::template_stubs.dispatch_table)) ==
         *at_address<Address>(x64::template_stubs.observing_table);
}

void observe_instructions() {
  if (observes_instructions()) return;
  const auto* observing = at_address<Address>(x64::template_stubs.observing_table);
  auto* in_use = at_address<Address>(x64::template_stubs.dispatch_table);
  // The first entry comes last, to say that all are done.
  for (size_t i = classfile::kOpcodeCount; i-- > 0;) store_release(in_use[i], observing[i]);
}

bool is_compiled(const Frame& frame) {
  return frame.code->kind == CodeKind::kBaseline || frame.pc >= x64::template_stubs.first_step;
}

}  // namespace bromo::baseline
