// Emits calls, and the inline sequences that fall back on the runtime.
#include "optimizer/backend/register_allocator.h"
#include "optimizer/backend/x64/emitter.h"
#include "optimizer/backend/x64/vector_loop.h"
#include "runtime/call_contexts.h"
#include "runtime/entry_points.h"
#include "target/target_description.h"
#include "threads/stubs.h"

namespace bromo::optimizer::machine {

using lir::Place;

void Emitter::emit_inline_sequence(const Instruction& instruction) {
  SlowPath& slow = slow_paths_.emplace_back(SlowPath{&instruction});
  switch (instruction.opcode) {
    case Opcode::kNew:
      masm_.allocate_instance(result(instruction), *instruction.node->input(0)->klass, slow.entry);
      break;
    case Opcode::kNewArray: {
      const Class& type = *instruction.node->input(0)->klass;
      if (instruction.inputs[0].is_immediate()) {
        masm_.allocate_array(result(instruction), type, instruction.inputs[0].number, slow.entry);
      } else {
        masm_.allocate_array(result(instruction), type, reg(instruction, 0), slow.entry);
      }
      break;
    }
    case Opcode::kMonitorEnter: masm_.lock_object(reg(instruction, 0), slow.entry); break;
    case Opcode::kMonitorExit: masm_.unlock_object(reg(instruction, 0), slow.entry); break;
    case Opcode::kPoll: masm_.poll(slow.entry); break;
    default: BROMO_UNREACHABLE();
  }
  masm_.bind(slow.resume);
}

void Emitter::emit_slow_path(SlowPath& path) {
  const Instruction& instruction = *path.instruction;
  const Node& node = *instruction.node;
  const auto first_input = [&]() -> Source {
    if (instruction.inputs[0].is_immediate()) return instruction.inputs[0].as_immediate();
    return reg(instruction, 0);
  };
  masm_.bind(path.entry);
  sites_.note_origin(masm_.offset(), &node);
  switch (instruction.opcode) {
    case Opcode::kNew:
      masm_.call_runtime(runtime::allocate_instance, {Immediate::metadata(node.input(0)->klass)});
      break;
    case Opcode::kNewArray:
      masm_.call_runtime(runtime::allocate_array,
                         {Immediate::metadata(node.input(0)->klass), first_input()});
      break;
    case Opcode::kMonitorEnter: masm_.call_runtime(runtime::monitor_enter, {first_input()}); break;
    case Opcode::kMonitorExit:
      masm_.call_runtime(runtime::monitor_exit, {first_input()});
      return assembler_.jmp(path.resume);
    case Opcode::kPoll: masm_.call(stubs.poll); break;
    case Opcode::kFloatExtremum: return emit_tied_extremum(instruction, path.resume);
    case Opcode::kCall:
      masm_.call_runtime(runtime::throw_wrong_receiver,
                         {kArgumentRegisters[0], Immediate::metadata(node.call.method->holder)});
      add_site(instruction);
      return assembler_.ud2();
    default: BROMO_UNREACHABLE();
  }
  add_site(instruction);
  take_result(instruction, kScratch);
  if (instruction.opcode == Opcode::kPoll) derive_addresses_again(instruction);
  assembler_.jmp(path.resume);
}

// The objects may have moved.
void Emitter::derive_addresses_again(const Instruction& poll) {
  constexpr Place kTemp = Place::of_register(number_of(kScratch));
  for (size_t i = 0; i < poll.operands.size(); i += 2) {
    const lir::Operand& address = poll.operands[i];
    const lir::Operand& object = poll.operands[i + 1];
    transfer({object.value, place_of(object), kTemp});
    masm_.load_object_address(kScratch, kScratch);
    transfer({address.value, kTemp, place_of(address)});
    const lir::ValueInfo& info = function_[address.value];
    if (address.location != lir::kHome && lir::is_at_home(info, *poll.snapshot, address.location)) {
      transfer({address.value, kTemp, Place::of_slot(info.slot)});
    }
  }
}

void Emitter::take_result(const Instruction& instruction, Register from) {
  if (instruction.result == lir::Value::kNone) return;
  transfer({instruction.result, Place::of_register(number_of(from)),
            Place::of_register(instruction.result_location)});
}

uint32_t Emitter::argument_slots(const Instruction& call) const {
  uint32_t slots = 0;
  for (const Node* argument : call.node->inputs) slots += is_wide(argument->type) ? 2 : 1;
  return slots;
}

void Emitter::pass_arguments(const Instruction& instruction) {
  const uint32_t count = argument_slots(instruction);
  uint32_t slot = 0;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const lir::Operand& argument = instruction.operands[i];
    const Place to = frame_.is_in_register(slot)
                         ? Place::of_register(number_of(kArgumentRegisters[slot]))
                         : Place::of_slot(frame_.outgoing_slot(slot, count));
    moves_.add({argument.value, place_of(argument), to});
    slot += is_wide(instruction.node->input(i)->type) ? 2 : 1;
  }
  resolve_moves();
}

void Emitter::emit_call(const Instruction& instruction) {
  pass_arguments(instruction);
  const Method& method = *instruction.node->call.method;
  const Register receiver = kArgumentRegisters[0];
  switch (instruction.node->call.dispatch) {
    case Dispatch::kDirect:
      assembler_.mov(Size::k32, kMethodRegister, Immediate::metadata(&method));
      break;
    case Dispatch::kVirtual:
      if (Class::is_near_slot(method.dispatch_index)) {
        assembler_.mov(
            Size::k32, kMethodRegister,
            class_member(kMethodRegister, receiver, Class::slot_offset(method.dispatch_index)));
      } else {
        masm_.load_class(kMethodRegister, receiver);
        masm_.load_virtual_method(kMethodRegister, kMethodRegister, method.dispatch_index);
      }
      break;
    case Dispatch::kInterface:
      masm_.load_class(kMethodRegister, receiver);
      masm_.load_interface_method(kMethodRegister, kMethodRegister, *method.holder,
                                  method.dispatch_index,
                                  slow_paths_.emplace_back(SlowPath{&instruction}).entry);
      break;
  }
  if (instruction.node->call.dispatch == Dispatch::kDirect) {
    masm_.call_method();
  } else {
    assembler_.lea(Size::k64, kScratch, Memory::at(call_sampler_, 0));
    assembler_.dec(Size::k32, BROMO_THREAD(calls_until_sample));
    assembler_.cmov(negate(Flags::kSign), Size::k64, kScratch,
                    BROMO_LINKED(kMethodRegister, Method, entry));
    masm_.call(kScratch);
  }
  add_site(instruction);
  take_result(instruction, kResultRegister);
}

// A dispatched call goes through here when the thread is due for a sample. All arguments are in
// general registers or on the stack, and C keeps the method's register.
void Emitter::emit_call_sampler() {
  if (!call_sampler_.has_pending_uses()) return;
  masm_.bind(call_sampler_);
  for (const Register argument : kArgumentRegisters) masm_.push(argument);
  assembler_.mov(Size::k32, kArgumentRegisters[4], kArgumentRegisters[0]);
  assembler_.mov(Size::k64, kArgumentRegisters[0], kThreadRegister);
  assembler_.mov(Size::k64, kArgumentRegisters[1], x64::rbp);
  assembler_.mov(Size::k64, kArgumentRegisters[2],
                 Memory{x64::rsp, kArgumentRegisters.size() * kSlotBytes});
  assembler_.mov(Size::k32, kArgumentRegisters[3], kMethodRegister);
  masm_.call_leaf(runtime::sample_call);
  for (size_t i = kArgumentRegisters.size(); i-- > 0;) masm_.pop(kArgumentRegisters[i]);
  assembler_.jmp(BROMO_LINKED(kMethodRegister, Method, entry));
}

void Emitter::emit_runtime_call(const Instruction& instruction) {
  BROMO_CHECK(instruction.operands.size() <= std::size(ThreadRecord{}.runtime_arguments));
  Memory word = BROMO_THREAD(runtime_arguments);
  for (const lir::Operand& argument : instruction.operands) {
    const Place from = place_of(argument);
    if (!from.is_general())
      transfer({argument.value, from, Place::of_register(number_of(kScratch))});
    assembler_.mov(Size::k64, word, from.is_general() ? general(from.reg()) : kScratch);
    word = word.plus(sizeof(uint64_t));
  }
  const auto function = static_cast<int64_t>(instruction.node->function->address);
  masm_.call_runtime(Immediate{function, RelocationKind::kRuntimeFunction}, {});
  add_site(instruction);
  take_result(instruction, kScratch);
}

void Emitter::emit_leaf_call(const Instruction& instruction) {
  for (const lir::Operand& argument : instruction.operands) {
    moves_.add({argument.value, place_of(argument), Place::of_register(argument.hint)});
  }
  resolve_moves();
  if (instruction.node->is(Op::kVectorLoop)) {
    Exit& end = *exits_.emplace_back(function_.arena.make<Exit>(&instruction, DeoptReason::kNone));
    return emit_vector_loop(assembler_, *instruction.node, end.entry, [&] {
      code_.jump_table.push_back({masm_.offset(), static_cast<uint32_t>(exits_.size() - 1)});
    });
  }
  const auto function = static_cast<int64_t>(instruction.node->function->address);
  assembler_.and_(Size::k64, x64::rsp, -int64_t{target_description().stack_alignment});
  assembler_.mov(Size::k64, kScratch, Immediate{function, RelocationKind::kRuntimeFunction});
  masm_.call(kScratch);
  assembler_.lea(Size::k64, x64::rsp, slot_address(frame_.slot_count()));
  // C leaves the upper half of a 32-bit result undefined.
  if (instruction.result_location == number_of(x64::rax) && instruction.size == Size::k32) {
    assembler_.mov(Size::k32, x64::rax, x64::rax);
  }
}

}  // namespace bromo::optimizer::machine
