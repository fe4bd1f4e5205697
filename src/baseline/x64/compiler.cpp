// The baseline compiler: the templates in line, in one pass, with constant operands.
//
// The stack pointer stays at the end of the frame, except around a call that needs it at the top of
// the operand stack. An instruction that is not resolved yet runs the interpreter's template.
#include "baseline/baseline.h"
#include "baseline/x64/templates.h"
#include "classfile/control_flow.h"
#include "codegen/x64/fast_entries.h"
#include "linker/resolution.h"
#include "linker/well_known.h"
#include "runtime/entry_points.h"
#include "threads/tool_hooks.h"

namespace bromo::x64 {
namespace {

using classfile::BasicBlock;
using classfile::Instruction;
using classfile::Tag;
using enum Condition;
using enum Size;
using enum ValueKind;

constexpr Register kScratch = kScratchRegister;
constexpr uint32_t kRegisterSlots = kArgumentRegisters.size();

// For a call's appendix, and the zero that a one-operand branch compares with.
constexpr uint32_t kSpareSlots = 1;

bool is_object_constructor(const Method& method) {
  return method.holder->super == nullptr && method.is_constructor();
}

const Method& target_of(Opcode opcode, const ResolvedCall& call) {
  return opcode == Opcode::kInvokespecial ? *call.special_target : *call.method;
}

Memory address_of_member(const auto& member) { return Memory::absolute(address_of(&member)); }

class Compiler final : Templates {
 public:
  Compiler(Thread& thread, Method& method);

  Code* compile();

 private:
  struct Block {
    Label start;
    Label counted;  // Of a loop header: after it has counted and polled.
    bool is_target = false;
    bool is_loop_header = false;
  };

  void with_profile(FunctionRef<void(Memory)> update) override;

  Block& block_at(Bci bci) { return blocks_[flow_.index_at(bci)]; }
  uint32_t resolved_word(Instruction instruction) const {
    return load_acquire(method_.resolved.get()[instruction.pool_index()]);
  }
  const Class* resolved_class(Instruction instruction) const {
    return Link<Class>::from_bits(resolved_word(instruction));
  }
  const ResolvedCall* resolved_call(Instruction instruction) const;
  void set_position(Bci bci);
  void point_at_operands() { lea(k64, rsp, stack_.home(stack_.depth()).plus(kSlotBytes)); }
  void point_at_frame_end() { lea(k64, rsp, Memory{rbp, -frame_bytes_}); }
  void push_object(Handle object);

  void survey();
  void emit_prologue();
  void emit_block(const BasicBlock& block, Block& labels);
  void emit_instruction(Instruction instruction);
  void emit_jump_table();

  // These give false, and emit nothing, if the instruction is not resolved.
  bool emit_resolved(Instruction instruction);
  bool emit_constant(Instruction instruction);
  bool emit_field_access(Instruction instruction);
  bool emit_invoke(Instruction instruction);
  bool emit_allocation(Instruction instruction);

  void emit_step(Instruction instruction);
  void select_target(Opcode opcode, const ResolvedCall& call);
  void call_selected(uint32_t argument_slots);
  void emit_object_construction(const Method& constructor);
  void emit_new_array(const Class& type);
  void emit_conditional_branch(Instruction instruction, Condition condition);
  void emit_goto(Bci target);
  void emit_table_switch(const classfile::Switch& cases);
  void emit_lookup(const classfile::Switch& cases, Register key, uint32_t low, uint32_t high,
                   Label& unmatched);
  void emit_case(uint32_t counter, Bci target);
  void emit_subroutine_return(Instruction instruction);
  void notify_return(ValueKind kind);
  void emit_return(Opcode opcode);

  Thread& thread_;
  Method& method_;
  Profile* profile_;
  Arena arena_;
  classfile::ControlFlow flow_;
  std::span<Block> blocks_;
  int32_t frame_bytes_;
  uint64_t never_null_locals_ = 0;

  Bci bci_ = 0;
  const BasicBlock* block_ = nullptr;
  bool is_reachable_ = true;  // By falling through.

  std::vector<Handle> constants_;
  std::vector<JumpTableEntry> jump_table_;
};

Compiler::Compiler(Thread& thread, Method& method)
    : Templates{frame_slot(method.max_locals), method.max_stack + kSpareSlots, Immediate{0}},
      thread_{thread},
      method_{method},
      profile_{load_acquire(method.profile)},
      flow_{arena_, method.body()},
      blocks_{arena_.make_array<Block>(flow_.blocks().size())},
      frame_bytes_{-TemplateFrame::slot_offset(method.max_locals + method.max_stack)} {}

void Compiler::with_profile(FunctionRef<void(Memory)> update) {
  if (profile_ != nullptr) update(address_of_member(*profile_->record_at<uint8_t>(bci_)));
}

void Compiler::set_position(Bci bci) {
  bci_ = bci;
  position_ = Immediate{method_.bytecode.bits() + bci};
}

void Compiler::push_object(Handle object) {
  if (object.is_null()) return stack_.push_constant(kReference, 0);
  const Register value = stack_.temporary();
  mov(k32, value, Memory::constant_slot(static_cast<int32_t>(constants_.size() * sizeof(Ref))));
  constants_.push_back(object);
  stack_.push(kReference, value);
  stack_.set_not_null(0);
}

// --- The method as a whole

void Compiler::survey() {
  bool keeps_receiver = !method_.is_static();
  for (const BasicBlock& block : flow_.blocks()) {
    if (!block.is_reachable) continue;
    if (block.is_handler) block_at(block.start).is_target = true;
    const Instruction last{flow_.method().code.bytecode, block.last};
    last.for_each_target([&](Bci target) {
      block_at(target).is_target = true;
      if (target <= block.last) block_at(target).is_loop_header = true;
    });
    for (const Instruction instruction : flow_.instructions(block)) {
      if (!keeps_receiver) break;
      keeps_receiver = !is_local_store(instruction.opcode()) || instruction.local_index() != 0;
    }
  }
  never_null_locals_ = keeps_receiver ? 1 : 0;
}

void Compiler::emit_prologue() {
  check_stack(frame_bytes_ + sizeof(FrameLink));
  enter_frame();
  sub(k64, rsp, frame_bytes_);
  mov(k32, BROMO_FRAME(method), kMethodRegister);
  mov(k32, BROMO_FRAME(lock_mark), TemplateFrame::kNoLocks);
  for (uint32_t slot = 0; slot < method_.argument_slots; ++slot) {
    move(k64, frame_slot(slot),
         slot < kRegisterSlots ? Source{kArgumentRegisters[slot]}
                               : stack_argument(slot, method_.argument_slots));
  }

  set_position(0);
  stack_.reset(0, never_null_locals_);
  if (method_.is_synchronized()) {
    if (method_.is_static()) {
      load_mirror(rdx, *method_.holder);
    } else {
      mov(k32, rdx, kArgumentRegisters[0]);
    }
    lock_method(rdx);
  }
  if (tool_hooks.traces_calls) notify_entry();
  count_down(BROMO_MEMBER(kMethodRegister, Method, call_countdown), runtime::method_is_hot);
}

void Compiler::emit_block(const BasicBlock& block, Block& labels) {
  block_ = &block;
  // A block that is only fallen into goes on with what its predecessor knew.
  if (labels.is_target || !is_reachable_) {
    if (is_reachable_) stack_.flush();
    stack_.reset(block.stack_depth, never_null_locals_);
  }
  bind(labels.start);
  if (labels.is_loop_header) {
    set_position(block.start);
    poll_in_loop();
    count_down(address_of_member(method_.loop_countdown), runtime::loop_is_hot);
  }
  bind(labels.counted);

  for (Bci bci = block.start; bci < block.end;) {
    Instruction instruction{flow_.method().code.bytecode, bci};
    set_position(bci);
    if (instruction.opcode() == Opcode::kLcmp && bci + 1 == block.last &&
        is_between(Opcode{method_.bytecode.get()[block.last]}, Opcode::kIfeq, Opcode::kIfle)) {
      instruction = {flow_.method().code.bytecode, block.last};
      set_position(block.last);
      compare(kLong);
      emit_conditional_branch(instruction, condition_of(instruction.opcode()));
    } else {
      emit_instruction(instruction);
    }
    stack_.end_instruction();
    is_reachable_ = falls_through(instruction.opcode());
    bci = instruction.next_bci();
  }
}

void Compiler::emit_jump_table() {
  for (const BasicBlock& block : flow_.blocks()) {
    Block& labels = block_at(block.start);
    if (!block.is_reachable || !(block.start == 0 || block.is_handler || labels.is_loop_header)) {
      continue;
    }
    jump_table_.push_back({block.start, offset()});
    point_at_frame_end();
    if (block.is_handler) mov(k64, stack_.home(0), kResultRegister);
    jmp(labels.counted);
  }
}

Code* Compiler::compile() {
  if (is_object_constructor(method_)) {
    construct_object();
  } else {
    survey();
    if (!tool_hooks.traces_calls) emit_fast_entry(*this, method_);
    emit_prologue();
    for (const BasicBlock& block : flow_.blocks()) {
      if (block.is_reachable) emit_block(block, block_at(block.start));
    }
    emit_jump_table();
    emit_runtime_calls();
  }
  // Every other class that the code names lives as long as this one, which has resolved it.
  const Link<Class> holder = method_.holder;
  return code::install({.kind = CodeKind::kBaseline,
                        .instructions = this,
                        .method = &method_,
                        .frame_bytes = static_cast<uint32_t>(frame_bytes_),
                        .constants = constants_,
                        .jump_table = jump_table_,
                        .classes = {&holder, 1}});
}

// --- Instructions

void Compiler::emit_instruction(Instruction instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode();
  if (info(opcode).length == 1 && emit_plain(opcode)) return;
  if (is_local_load(opcode)) {
    return stack_.push_local(instruction.value_kind(), instruction.local_index());
  }
  if (is_local_store(opcode))
    return store_local(instruction.value_kind(), instruction.local_index());
  if (is_return(opcode)) return emit_return(opcode);
  if (is_branch(opcode) && falls_through(opcode)) {
    return emit_conditional_branch(instruction, compare_for_branch(opcode));
  }

  switch (opcode) {
    case kBipush:
    case kSipush: return stack_.push_constant(kInt, instruction.int_constant());
    case kIinc:
      stack_.detach_local(instruction.local_index(), false);
      return increment(frame_slot(instruction.local_index()), Immediate{instruction.increment()});
    case kJsr:
    case kJsrW: stack_.push_constant(kInt, instruction.next_bci()); [[fallthrough]];
    case kGoto:
    case kGotoW: return emit_goto(instruction.branch_target());
    case kRet: return emit_subroutine_return(instruction);
    case kTableswitch: return emit_table_switch(instruction.as_switch());
    case kLookupswitch: {
      const classfile::Switch cases = instruction.as_switch();
      const Register key = stack_.load(kInt);
      stack_.drop(1);
      stack_.flush();
      Label unmatched;
      emit_lookup(cases, key, 0, cases.case_count(), unmatched);
      bind(unmatched);
      return emit_case(0, cases.default_target());
    }
    default:
      if (!emit_resolved(instruction)) emit_step(instruction);
  }
}

bool Compiler::emit_resolved(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  if (is_invoke(opcode)) return emit_invoke(instruction);
  if (is_field_access(opcode)) return emit_field_access(instruction);
  if (is_between(opcode, Opcode::kLdc, Opcode::kLdc2W)) return emit_constant(instruction);
  if (opcode != Opcode::kCheckcast && opcode != Opcode::kInstanceof) {
    return emit_allocation(instruction);
  }
  const Class* type = resolved_class(instruction);
  if (type == nullptr) return false;
  if (opcode == Opcode::kCheckcast) {
    check_cast(type, [] {});
  } else {
    instance_of(type, [] {});
  }
  return true;
}

void Compiler::emit_step(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  stack_.flush();
  point_at_operands();
  move(k32, kPositionRegister, position_);
  call(template_stubs.step[raw(opcode)]);
  point_at_frame_end();

  const classfile::StackEffect effect = stack_effect(flow_.method().pool, instruction);
  stack_.drop(effect.pops);
  if (is_invoke(opcode) && effect.pushes != 0)
    mov(k64, stack_.home(stack_.depth()), kResultRegister);
  stack_.push_stored(effect.pushes);
  if (opcode == Opcode::kNew) stack_.set_not_null(0);
}

bool Compiler::emit_constant(Instruction instruction) {
  const Tag tag = flow_.method().pool.tag(instruction.pool_index());
  if (tag > Tag::kDouble && resolved_word(instruction) == 0) return false;
  const auto value = linker::try_load_constant(thread_, *method_.version, instruction.pool_index());
  if (!value) return false;
  if (value->kind() == kReference) {
    push_object(value->as_handle());
  } else {
    const ValueKind kind = stack_kind(value->kind());
    stack_.push_constant(kind, slot_count(kind) == 2 ? value->as_long() : value->as_int());
  }
  return true;
}

bool Compiler::emit_field_access(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  const ResolvedField* field = Link<ResolvedField>::from_bits(resolved_word(instruction));
  if (field == nullptr ||
      (load_acquire(field->permits) & field_permit(opcode, method_.field_write_permit)) == 0) {
    return false;
  }
  if (is_field_read(opcode)) {
    get_field(field->kind, is_static_access(opcode), field);
  } else {
    put_field(field->kind, is_static_access(opcode), field);
  }
  return true;
}

// --- Allocation

void Compiler::emit_new_array(const Class& type) {
  allocate_object(1, [&](Register result) {
    stack_.copy_to(kRecordRegister, kInt);
    allocate_array(
        result, type, kRecordRegister,
        calling(runtime::allocate_array, result, Immediate::metadata(&type), kRecordRegister));
  });
}

bool Compiler::emit_allocation(Instruction instruction) {
  if (instruction.opcode() == Opcode::kNewarray) {
    emit_new_array(linker::primitive_array_class(instruction.element_kind()));
    return true;
  }
  if (instruction.opcode() == Opcode::kMultianewarray) return false;
  const Class* type = resolved_class(instruction);
  if (type == nullptr) return false;
  if (instruction.opcode() == Opcode::kAnewarray) {
    const Class* array_class = load_acquire(type->array_class);
    if (array_class != nullptr) emit_new_array(*array_class);
    return array_class != nullptr;
  }
  if (!type->is_initialized() || type->is_abstract() || type->is_interface()) return false;
  allocate_object(0, [&](Register result) {
    allocate_instance(result, *type,
                      calling(runtime::allocate_instance, result, Immediate::metadata(type)));
  });
  return true;
}

// --- Calls

const ResolvedCall* Compiler::resolved_call(Instruction instruction) const {
  const ResolvedCall* call = Link<ResolvedCall>::from_bits(resolved_word(instruction));
  if (instruction.opcode() != Opcode::kInvokedynamic) {
    const bool is_permitted =
        call != nullptr && (load_acquire(call->permits) & call_permit(instruction.opcode())) != 0;
    return is_permitted ? call : nullptr;
  }
  while (call != nullptr && call->instruction != method_.bytecode.get() + bci_) call = call->next;
  return call;
}

// Leaves the method register set.
void Compiler::select_target(Opcode opcode, const ResolvedCall& call) {
  const bool is_special = opcode == Opcode::kInvokespecial;
  const Method& method = target_of(opcode, call);
  const bool has_receiver = invokes_with_receiver(opcode);
  const Dispatch dispatch = has_receiver && !is_special ? call.dispatch : Dispatch::kDirect;
  const Class* required = nullptr;
  if (opcode == Opcode::kInvokeinterface) required = call.named_class;
  if (is_special && call.special_checks_receiver) required = method_.holder;

  const uint32_t above = call.argument_slots - 1;
  const bool needs_class = dispatch != Dispatch::kDirect || required != nullptr;
  if (has_receiver && (needs_class || !stack_.is_not_null(above))) {
    const Register receiver = stack_.load(kReference, above);
    const auto unless_instance_of = [&](const Class* type) -> Label& {
      return throwing(runtime::throw_wrong_receiver, receiver, Immediate::metadata(type));
    };
    check_null(above, receiver);
    if (needs_class && is_special) load_class(kTypeRegister, receiver);
    if (needs_class && !is_special) load_and_profile_class(receiver);
    // Finding the method of an interface checks for that interface.
    if (required != nullptr && !(dispatch == Dispatch::kInterface && required == method.holder)) {
      check_subtype(kTypeRegister, *required, unless_instance_of(required));
    }
    if (dispatch == Dispatch::kVirtual) {
      load_virtual_method(kMethodRegister, kTypeRegister, method.dispatch_index);
    } else if (dispatch == Dispatch::kInterface) {
      load_interface_method(kMethodRegister, kTypeRegister, *method.holder, method.dispatch_index,
                            unless_instance_of(method.holder));
    }
  }
  if (dispatch == Dispatch::kDirect) mov(k32, kMethodRegister, Immediate::metadata(&method));
}

void Compiler::call_selected(uint32_t argument_slots) {
  const bool uses_stack = argument_slots > kRegisterSlots;
  const Memory last_argument = stack_.home(stack_.depth() - 1);
  stack_.pass_arguments(argument_slots);
  if (uses_stack) lea(k64, rsp, last_argument);
  mov(k32, BROMO_FRAME(position), position_.immediate().value | TemplateFrame::kCalling);
  call_method();
  if (uses_stack) point_at_frame_end();
}

// Only an object with a finalizer needs the call.
void Compiler::emit_object_construction(const Method& constructor) {
  Label done;
  stack_.flush(1);
  load_class(kTypeRegister, stack_.load(kReference));
  test_has_finalizer(kTypeRegister);
  jcc(kZero, done, Distance::kShort);
  mov(k32, kMethodRegister, Immediate::metadata(&constructor));
  call_selected(1);
  bind(done);
}

bool Compiler::emit_invoke(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  const ResolvedCall* call = resolved_call(instruction);
  if (call == nullptr) return false;
  if (opcode == Opcode::kInvokespecial && is_object_constructor(*call->special_target) &&
      !tool_hooks.traces_calls) {
    emit_object_construction(*call->special_target);
    return true;
  }

  stack_.flush(call->argument_slots);
  select_target(opcode, *call);
  if (call->appendix != 0) {
    push_object(thread_.handle(linker::resolved_object(method_.keeper(), call->appendix)));
  }
  call_selected(call->argument_slots + (call->appendix != 0 ? 1 : 0));
  if (call->result_slots != 0) {
    stack_.push(stack_kind(target_of(opcode, *call).result_kind), kResultRegister);
  }
  return true;
}

// --- Control

void Compiler::emit_conditional_branch(Instruction instruction, Condition condition) {
  stack_.flush();
  Label& target = block_at(instruction.branch_target()).start;
  if (profile_ == nullptr) return jcc(condition, target);
  Label not_taken;
  jcc(negate(condition), not_taken, Distance::kShort);
  count_branch(true);
  jmp(target);
  bind(not_taken);
  count_branch(false);
}

void Compiler::emit_goto(Bci target) {
  stack_.flush();
  jmp(block_at(target).start);
}

void Compiler::emit_case(uint32_t counter, Bci target) {
  with_profile([&](Memory record) {
    inc(k32, record.plus(static_cast<int32_t>(counter * sizeof(uint32_t))));
  });
  jmp(block_at(target).start);
}

void Compiler::emit_table_switch(const classfile::Switch& cases) {
  const Register index = stack_.load(kInt);
  stack_.drop(1);
  stack_.flush();
  Label in_range;
  Label table;
  sub(k32, index, cases.case_at(0).key);
  cmp(k32, index, cases.case_count());
  jcc(kBelow, in_range, Distance::kShort);
  emit_case(0, cases.default_target());

  bind(in_range);
  with_profile([&](Memory record) {
    inc(k32, Memory::scaled(index, Scale::k4, record.displacement + int32_t{sizeof(uint32_t)}));
  });
  mov(k32, index, Memory::table(table, index, Scale::k4));
  jmp(index);
  align(sizeof(uint32_t));
  bind(table);
  for (uint32_t i = 0; i < cases.case_count(); ++i) {
    emit_address32(block_at(cases.case_at(i).target).start);
  }
}

// Searches the cases from `low` up to `high`. It may also fall through if none matches.
void Compiler::emit_lookup(const classfile::Switch& cases, Register key, uint32_t low,
                           uint32_t high, Label& unmatched) {
  constexpr uint32_t kLinearCases = 4;
  if (high - low > kLinearCases) {
    const uint32_t middle = (low + high) / 2;
    Label upper_half;
    cmp(k32, key, cases.case_at(middle).key);
    jcc(kGreaterEqual, upper_half);
    emit_lookup(cases, key, low, middle, unmatched);
    jmp(unmatched);
    bind(upper_half);
    return emit_lookup(cases, key, middle, high, unmatched);
  }
  for (uint32_t i = low; i < high; ++i) {
    Label other;
    cmp(k32, key, cases.case_at(i).key);
    jcc(kNotEqual, other, Distance::kShort);
    emit_case(1 + i, cases.case_at(i).target);
    bind(other);
  }
}

void Compiler::emit_subroutine_return(Instruction instruction) {
  stack_.flush();
  mov(k32, kScratch, frame_slot(instruction.local_index()));
  for (const classfile::BlockIndex index : block_->successors) {
    if (!flow_.blocks()[index].is_reachable) continue;
    cmp(k32, kScratch, flow_.blocks()[index].start);
    jcc(kEqual, blocks_[index].start);
  }
  ud2();
}

void Compiler::notify_return(ValueKind kind) {
  stack_.flush();
  if (kind != kVoid) {
    const Memory result = stack_.home(stack_.depth() - slot_count(kind));
    if (kind == kReference) {
      lea(k64, kRecordRegister, result);
    } else {
      mov(k64, kRecordRegister, result);
    }
  }
  test(k8, BROMO_THREAD(observation), kObserveCalls);
  jcc(kNotZero, calling(runtime::method_returning, kNoRegister, kRecordRegister));
  resume();
  // A collection has not updated what the registers held.
  stack_.reset(stack_.depth(), never_null_locals_);
}

void Compiler::emit_return(Opcode opcode) {
  if (tool_hooks.traces_calls) notify_return(returned_kind(opcode));
  if (method_.is_synchronized() || flow_.has_monitors()) release_locks();
  return_value(returned_kind(opcode), [&] {
    if (method_.result_kind == kBoolean) {
      and_(k32, kResultRegister, 1);
    } else if (method_.result_kind != kInt) {
      load_value(method_.result_kind, kResultRegister, kResultRegister);
    }
  });
}

}  // namespace
}  // namespace bromo::x64

namespace bromo::baseline {

Code* compile(Thread& thread, Method& method) {
  const HandleScope handles{thread};
  return x64::Compiler{thread, method}.compile();
}

}  // namespace bromo::baseline
