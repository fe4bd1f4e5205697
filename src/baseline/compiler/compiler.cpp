// A method as a whole: its prologue, its blocks and its tables.
#include "baseline/compiler/compiler.h"
#include "baseline/baseline.h"
#include "codegen/fast_entries.h"
#include "runtime/entry_points.h"
#include "threads/tool_hooks.h"

namespace bromo::baseline {

using enum Predicate;
using enum Size;
using enum ValueKind;

namespace {

// For a call's appendix, and the zero that a one-operand branch compares with.
constexpr uint32_t kSpareSlots = 1;

}  // namespace

Compiler::Compiler(Thread& thread, Method& method)
    : Templates{frame_slot(method.max_locals), method.max_stack + kSpareSlots, 0},
      thread_{thread},
      method_{method},
      profile_{load_acquire(method.profile)},
      flow_{arena_, method.body()},
      blocks_{flow_.make_table<Block>(arena_)},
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
  load(k32, value, Memory::constant_slot(static_cast<int32_t>(constants_.size() * sizeof(Ref))));
  constants_.push_back(object);
  stack_.push(kReference, value);
  stack_.set_not_null(0);
}

void Compiler::analyze() {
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
  grow_stack(frame_bytes_);
  store(k32, BROMO_FRAME(method), kMethodRegister);
  store(k32, BROMO_FRAME(lock_mark), TemplateFrame::kNoLocks);
  for (uint32_t slot = 0; slot < method_.argument_slots; ++slot) {
    store(k64, frame_slot(slot),
          slot < kArgumentRegisterCount ? Source{kArgumentRegisters[slot]}
                                        : codegen::stack_argument(slot, method_.argument_slots));
  }

  set_position(Bci{0});
  stack_.reset(0, never_null_locals_);
  if (method_.is_synchronized()) {
    constexpr Register kLocked = kArgumentRegisters[2];
    if (method_.is_static()) {
      load_mirror(kLocked, *method_.holder);
    } else {
      move(k32, kLocked, kArgumentRegisters[0]);
    }
    lock_method(kLocked);
  }
  if (tool_hooks.traces_calls) notify_entry();
  count_down(BROMO_LINKED(kMethodRegister, Method, call_countdown), runtime::method_is_hot);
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
      emit_conditional_branch(instruction, pop_comparison(kLong));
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
    if (block.is_handler) store(k64, stack_.home(0), kResultRegister);
    jump(labels.counted);
  }
}

Code* Compiler::compile() {
  if (is_object_constructor(method_)) {
    construct_object();
  } else {
    analyze();
    if (!tool_hooks.traces_calls) codegen::emit_fast_entry(*this, method_);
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
                        .instructions = &code(),
                        .method = &method_,
                        .frame_bytes = static_cast<uint32_t>(frame_bytes_),
                        .constants = constants_,
                        .jump_table = jump_table_,
                        .classes = {&holder, 1}});
}

Code* compile(Thread& thread, Method& method) {
  const HandleScope handles{thread};
  return Compiler{thread, method}.compile();
}

}  // namespace bromo::baseline
