// Emits calls of Java methods, of the runtime and of C functions.
#include "optimizer/backend/emission/emitter.h"
#include "runtime/call_contexts.h"

namespace bromo::optimizer::machine {
namespace {

using lir::Storage;

Immediate function_of(const Instruction& call) {
  return {static_cast<int64_t>(call.node->function->address), RelocationKind::kRuntimeFunction};
}

}  // namespace

void CodeEmitter::take_result(const Instruction& instruction, Register from) {
  if (instruction.result == lir::Value::kNone) return;
  transfer({instruction.result, Storage::of_register(from),
            Storage::of_register(instruction.result_location)});
}

// --- Java methods

uint32_t CodeEmitter::argument_slots(const Instruction& call) {
  uint32_t slots = 0;
  for (const Node* argument : call.node->inputs) slots += is_wide(argument->type) ? 2 : 1;
  return slots;
}

void CodeEmitter::pass_arguments(const Instruction& instruction) {
  const uint32_t count = argument_slots(instruction);
  uint32_t slot = 0;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const lir::Operand& argument = instruction.operands[i];
    const Storage to = frame_.is_in_register(slot)
                           ? Storage::of_register(kArgumentRegisters[slot])
                           : Storage::of_slot(frame_.outgoing_slot(slot, count));
    moves_.add({argument.value, storage_of(argument), to});
    slot += is_wide(instruction.node->input(i)->type) ? 2 : 1;
  }
  resolve_moves();
}

// A rare call is not worth a place in the installer's tables.
void CodeEmitter::emit_bound_call(Method& callee) {
  constexpr float kLeastFrequency = 0.02F;
  if (block_->frequency < kLeastFrequency) return masm_.call_method(callee);
  masm_.call_method_directly(callee);
  code_.direct_calls.push_back({masm_.offset(), &callee});
}

void CodeEmitter::emit_call(const Instruction& instruction) {
  pass_arguments(instruction);
  drop_wide_vectors();
  if (instruction.node->call.dispatch == Dispatch::kDirect) {
    emit_bound_call(*instruction.node->call.method);
  } else if (tier_ == Tier::kTop) {
    select_method(instruction);
    masm_.call_method();
  } else {
    select_method(instruction);
    masm_.load_address(Size::k64, kScratch, Memory::at(call_sampler_));
    masm_.count_down_and_load(BROMO_THREAD(calls_until_sample), kScratch,
                              BROMO_LINKED(kMethodRegister, Method, entry));
    masm_.call(kScratch);
  }
  add_site(instruction);
  take_result(instruction, kResultRegister);
}

// Puts the receiver's method in the method register.
void CodeEmitter::select_method(const Instruction& call) {
  const Method& method = *call.node->call.method;
  const uint32_t index = method.dispatch_index;
  const Register receiver = kArgumentRegisters[0];
  if (call.node->call.dispatch == Dispatch::kInterface) {
    masm_.load_class(kMethodRegister, receiver);
    masm_.load_interface_method(kMethodRegister, kMethodRegister, *method.holder, index,
                                add_slow_path(call).entry);
  } else if (Class::is_near_slot(index)) {
    masm_.load(Size::k32, kMethodRegister,
               class_member(kMethodRegister, receiver, Class::slot_offset(index)));
  } else {
    masm_.load_class(kMethodRegister, receiver);
    masm_.load_virtual_method(kMethodRegister, kMethodRegister, index);
  }
}

// A dispatched call goes through here when the thread is due for a sample. All arguments are in
// general registers or on the stack, and C keeps the method's register.
void CodeEmitter::emit_call_sampler() {
  if (!call_sampler_.has_pending_uses()) return;
  masm_.bind(call_sampler_);
  masm_.save_return_address();
  for (const Register argument : kArgumentRegisters) masm_.push(argument);
  const Source return_address =
      kLinkRegister != kNoRegister
          ? Source{kLinkRegister}
          : Memory{kStackPointer, int32_t{kArgumentRegisterCount * kSlotBytes}};
  masm_.move(Size::k32, kCArgumentRegisters[4], kArgumentRegisters[0]);
  masm_.move(Size::k64, kCArgumentRegisters[0], kThreadRegister);
  masm_.move(Size::k64, kCArgumentRegisters[1], kFramePointer);
  masm_.move(Size::k64, kCArgumentRegisters[2], return_address);
  masm_.move(Size::k32, kCArgumentRegisters[3], kMethodRegister);
  masm_.call_leaf(runtime::sample_call);
  for (size_t i = kArgumentRegisterCount; i-- > 0;) masm_.pop(kArgumentRegisters[i]);
  masm_.restore_return_address();
  masm_.jump(BROMO_LINKED(kMethodRegister, Method, entry));
}

// --- The runtime and C

void CodeEmitter::emit_runtime_call(const Instruction& instruction) {
  BROMO_CHECK(instruction.operands.size() <= std::size(ThreadRecord{}.runtime_arguments));
  Memory word = BROMO_THREAD(runtime_arguments);
  for (const lir::Operand& argument : instruction.operands) {
    const Storage from = storage_of(argument);
    if (!from.is_general()) transfer({argument.value, from, Storage::of_register(kScratch)});
    masm_.store(Size::k64, word, from.is_general() ? from.general() : kScratch);
    word = word.plus(sizeof(uint64_t));
  }
  save_vectors(instruction);
  masm_.call_runtime(function_of(instruction), {});
  add_site(instruction);
  masm_.restore_vectors(live_vectors(instruction));
  take_result(instruction, kScratch);
}

// Selection has given each argument its register as a hint.
void CodeEmitter::pass_c_arguments(const Instruction& instruction) {
  for (const lir::Operand& argument : instruction.operands) {
    moves_.add({argument.value, storage_of(argument), Storage::of_register(argument.hint)});
  }
  resolve_moves();
}

void CodeEmitter::emit_leaf_call(const Instruction& instruction) {
  pass_c_arguments(instruction);
  masm_.save_vectors(live_vectors(instruction));
  if (!instruction.node->works_on_lanes()) drop_wide_vectors();
  masm_.align_stack_for_c();
  masm_.call_c(function_of(instruction));
  masm_.set_stack_pointer(frame_end());
  masm_.restore_vectors(live_vectors(instruction));
  // C leaves the upper half of a 32-bit result undefined.
  if (instruction.result_location == lir::register_of(kCResultRegister)) {
    masm_.move(instruction.size, kCResultRegister, kCResultRegister);
  }
}

}  // namespace bromo::optimizer::machine
