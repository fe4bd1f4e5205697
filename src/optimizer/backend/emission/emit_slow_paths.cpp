// Emits the inline sequences that fall back on the runtime, and their slow paths.
#include "optimizer/backend/allocation/register_allocator.h"
#include "optimizer/backend/emission/emitter.h"
#include "runtime/entry_points.h"
#include "threads/stubs.h"

namespace bromo::optimizer::machine {

using lir::Storage;

void CodeEmitter::emit_inline_sequence(const Instruction& instruction) {
  SlowPath& slow = add_slow_path(instruction);
  if (instruction.shares_later_fence) masm_.defer_allocation_fence();
  switch (instruction.opcode) {
    case Opcode::kNew:
      masm_.allocate_instance(result(instruction), *instruction.node->input(0)->klass, slow.entry);
      break;
    case Opcode::kNewArray: {
      const Node* type = instruction.node->input(0);
      if (!type->is(Op::kClass)) {
        masm_.allocate_array(result(instruction), reg(instruction, 1), ValueKind::kReference,
                             reg(instruction, 0), slow.entry);
      } else if (instruction.inputs[0].is_immediate()) {
        masm_.allocate_array(result(instruction), *type->klass, instruction.inputs[0].value,
                             slow.entry);
      } else {
        masm_.allocate_array(result(instruction), *type->klass, reg(instruction, 0), slow.entry);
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

void CodeEmitter::emit_slow_path(SlowPath& path) {
  const Instruction& instruction = *path.instruction;
  const Node& node = *instruction.node;
  masm_.bind(path.entry);
  sites_.note_origin(masm_.offset(), &node);
  if (instruction.opcode == Opcode::kArithmetic)
    return emit_arithmetic_slow_path(instruction, path.resume);
  save_vectors(instruction);
  switch (instruction.opcode) {
    case Opcode::kNew:
      masm_.call_runtime(runtime::allocate_instance, {Immediate::metadata(node.input(0)->klass)});
      break;
    case Opcode::kNewArray:
      masm_.call_runtime(runtime::allocate_array,
                         {node.input(0)->is(Op::kClass) ? Immediate::metadata(node.input(0)->klass)
                                                        : source(instruction, 1),
                          source(instruction, 0)});
      break;
    case Opcode::kMonitorEnter:
      masm_.call_runtime(runtime::monitor_enter, {reg(instruction, 0)});
      break;
    case Opcode::kMonitorExit:
      masm_.call_runtime(runtime::monitor_exit, {reg(instruction, 0)});
      masm_.restore_vectors(live_vectors(instruction));
      return masm_.jump(path.resume);
    case Opcode::kPoll: masm_.call(stubs.poll); break;
    case Opcode::kCall:
      masm_.call_runtime(runtime::throw_wrong_receiver,
                         {kArgumentRegisters[0], Immediate::metadata(node.call.method->holder)});
      add_site(instruction);
      return masm_.trap();
    default: BROMO_UNREACHABLE();
  }
  add_site(instruction);
  masm_.restore_vectors(live_vectors(instruction));
  take_result(instruction, kScratch);
  if (instruction.opcode == Opcode::kPoll) derive_addresses_again(instruction);
  // The runtime has written the header and the length with plain stores.
  if (node.is_allocation()) masm_.fence(Fence::kStoreStore);
  if (versions_) versions_->choose_after_slow_path(instruction);
  masm_.jump(path.resume);
}

// The poll may have moved the objects whose addresses it lists.
void CodeEmitter::derive_addresses_again(const Instruction& poll) {
  constexpr Storage kTemp = Storage::of_register(kScratch);
  for (size_t i = 0; i < poll.operands.size(); i += 2) {
    const lir::Operand& address = poll.operands[i];
    const lir::Operand& object = poll.operands[i + 1];
    transfer({object.value, storage_of(object), kTemp});
    const int32_t offset = poll.node->input(i)->access.offset;
    masm_.load_address(Size::k64, kScratch, masm_.field_address(kScratch, 0U).plus(offset));
    transfer({address.value, kTemp, storage_of(address)});
    const lir::ValueInfo& info = function_[address.value];
    if (address.location != lir::kHome && lir::is_at_home(info, *poll.snapshot, address.location)) {
      transfer({address.value, kTemp, Storage::of_slot(info.slot)});
    }
  }
}

}  // namespace bromo::optimizer::machine
