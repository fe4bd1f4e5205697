// Emits loads, stores and atomics, with the collector's barriers.
#include "optimizer/backend/x64/emitter.h"

namespace bromo::optimizer::machine {
namespace {

// A store or an update of a narrow kind ignores the bits above it.
Immediate narrowed(const Input& input, Size size) {
  if (size == Size::k8) return static_cast<int8_t>(input.number);
  if (size == Size::k16) return static_cast<int16_t>(input.number);
  return input.as_immediate();
}

}  // namespace

void Emitter::emit_memory_access(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kLoad:
    case Opcode::kLoadReference: return emit_load(instruction);
    case Opcode::kLoadClass:
      masm_.load_class(result(instruction), reg(instruction, 0));
      return note_faulting_access(instruction, masm_.header_load_offset());
    case Opcode::kCompareAndExchange:
    case Opcode::kExchange: return emit_atomic(instruction);
    case Opcode::kFence: return masm_.fence(Fence::kFull);
    default: return emit_store(instruction);
  }
}

void Emitter::emit_load(const Instruction& instruction) {
  const Memory from = address(instruction);
  note_faulting_access(instruction);
  if (instruction.result_location >= lir::kFirstFloatRegister) {
    assembler_.mov_float(precision_of(instruction.size), float_result(instruction), from);
  } else if (instruction.opcode == Opcode::kLoad) {
    masm_.load_value(instruction.variant_as<ValueKind>(), result(instruction), from);
  } else {
    masm_.load_reference(result(instruction), from);
    if (instruction.node->access.barrier == Barrier::kWeak) masm_.keep_alive(result(instruction));
  }
}

void Emitter::emit_store(const Instruction& instruction) {
  const Size size = instruction.size;
  const Input& value = instruction.inputs[0];
  const Memory to = address(instruction);
  if (instruction.opcode == Opcode::kStoreReference) {
    const Source source =
        value.is_immediate() ? Source{value.as_immediate()} : Source{reg(instruction, 0)};
    return note_faulting_access(instruction, masm_.store_reference(to, source));
  }
  note_faulting_access(instruction);
  if (instruction.opcode == Opcode::kStoreFloat) {
    assembler_.mov_float(precision_of(size), to, float_reg(instruction, 0));
  } else if (instruction.opcode == Opcode::kUpdate) {
    const auto op = instruction.variant_as<AluOp>();
    if (value.is_immediate()) return assembler_.alu(op, size, to, narrowed(value, size));
    assembler_.alu(op, size, to, reg(instruction, 0));
  } else {
    if (value.is_immediate()) return assembler_.mov(size, to, narrowed(value, size));
    assembler_.mov(size, to, reg(instruction, 0));
  }
}

void Emitter::emit_atomic(const Instruction& instruction) {
  const Node& node = *instruction.node;
  const bool has_barrier = node.access.barrier != Barrier::kNone;
  const Register to = result(instruction);
  const Memory field = instruction.address.needs_temp()
                           ? address(instruction, general(instruction.temps[0]))
                           : address(instruction);
  move_input(to, instruction, 0);
  note_faulting_access(instruction);
  if (node.is(Op::kFetchAdd)) return assembler_.lock_xadd(instruction.size, field, to);
  if (node.is(Op::kExchange)) {
    return has_barrier ? masm_.exchange_reference(field, to)
                       : assembler_.xchg(instruction.size, field, to);
  }
  const Register value = reg(instruction, 1);
  if (has_barrier) {
    return node.is(Op::kCompareAndSet) ? masm_.compare_and_set_reference(field, value)
                                       : masm_.compare_and_exchange_reference(field, value);
  }
  if (node.is(Op::kCompareAndSet)) {
    masm_.compare_and_set(instruction.size, field, value, MemoryOrder::kSequential);
  } else {
    masm_.compare_and_exchange(instruction.size, field, value, MemoryOrder::kSequential);
  }
}

}  // namespace bromo::optimizer::machine
