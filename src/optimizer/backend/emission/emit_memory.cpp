// Emits loads, stores and atomics, with the collector's barriers.
//
// Only accesses through general registers have a memory order, so a floating one takes a fence.
#include "optimizer/backend/emission/emitter.h"

namespace bromo::optimizer::machine {

void CodeEmitter::emit_load(const Instruction& instruction) {
  const Memory from = address(instruction);
  if (lir::is_general(instruction.result_location)) {
    return note_faulting_access(
        instruction,
        masm_.load_value(instruction.loaded_kind, result(instruction), from, instruction.order));
  }
  // Such a target has no fence between a volatile store and this load, which therefore acquires.
  if (instruction.order != MemoryOrder::kPlain &&
      target_description().orders_release_before_acquire) {
    note_faulting_access(instruction,
                         masm_.load(instruction.size, kScratch, from, instruction.order));
    return masm_.bits_to_float(instruction.size, float_result(instruction), kScratch);
  }
  note_faulting_access(instruction, masm_.move_float(precision_of(instruction.size),
                                                     float_result(instruction), from));
  if (instruction.order != MemoryOrder::kPlain) masm_.fence(Fence::kAcquire);
}

void CodeEmitter::emit_load_reference(const Instruction& instruction) {
  const Register to = result(instruction);
  note_faulting_access(instruction,
                       masm_.load_reference(to, address(instruction), instruction.order));
  if (instruction.node->access.barrier == Barrier::kWeak) masm_.keep_alive(to);
}

void CodeEmitter::emit_store(const Instruction& instruction) {
  const Memory to = address(instruction);
  uint32_t access = 0;
  if (instruction.opcode == Opcode::kStoreReference &&
      (version_ == Version::kArmed || instruction.node->access.barrier != Barrier::kAfterPause)) {
    access = masm_.store_reference(to, source(instruction, 0), instruction.order);
  } else if (instruction.inputs[0].is_immediate() ||
             lir::is_general(instruction.operand_of(0).location)) {
    access = masm_.store(instruction.size, to, source(instruction, 0), instruction.order);
  } else {
    if (instruction.order != MemoryOrder::kPlain) masm_.fence(Fence::kRelease);
    access = masm_.store_float(precision_of(instruction.size), to, float_reg(instruction, 0));
  }
  note_faulting_access(instruction, access);
}

void CodeEmitter::emit_atomic(const Instruction& instruction) {
  const Register temp =
      instruction.general_temps != 0 ? lir::as_general(instruction.temps[0]) : kScratch;
  const Memory field = address(instruction, temp);
  const Register to = result(instruction);
  move_input(to, instruction, 0);
  const Node& node = *instruction.node;
  if (node.access.barrier != Barrier::kNone) return emit_reference_atomic(instruction, field);

  const Size size = instruction.size;
  const MemoryOrder order = instruction.order;
  const uint32_t access = node.is(Op::kFetchAdd)   ? masm_.fetch_and_add(size, field, to, order)
                          : node.is(Op::kExchange) ? masm_.exchange(size, field, to, order)
                          : node.is(Op::kCompareAndSet)
                              ? masm_.compare_and_set(size, field, reg(instruction, 1), order)
                              : masm_.compare_and_exchange(size, field, reg(instruction, 1), order);
  note_faulting_access(instruction, access);
}

void CodeEmitter::emit_reference_atomic(const Instruction& instruction, Memory field) {
  BROMO_ASSERT(instruction.fault_reason == DeoptReason::kNone);
  switch (instruction.node->op) {
    case Op::kExchange: return masm_.exchange_reference(field, result(instruction));
    case Op::kCompareAndSet: return masm_.compare_and_set_reference(field, reg(instruction, 1));
    default: return masm_.compare_and_exchange_reference(field, reg(instruction, 1));
  }
}

}  // namespace bromo::optimizer::machine
