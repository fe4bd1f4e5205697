#include "optimizer/backend/arm64/vector_code_emitter.h"

namespace bromo::optimizer::machine {
namespace {

using arm64::VectorOp;
using Form = VectorInstruction::Form;

constexpr int kLeft = VectorInstruction::kLeft;
constexpr int kRight = VectorInstruction::kRight;
constexpr int kAccumulator = VectorInstruction::kAccumulator;

uint8_t number_of(lir::Register reg) { return raw(reg) % kRegistersPerBank; }

// 0 if the input is missing.
uint8_t number_of(const Instruction& instruction, int input) {
  return instruction.inputs[input].is_operand() ? number_of(instruction.operand_of(input).location)
                                                : 0;
}

// A plain load or store of a whole register, at a constant offset from another.
struct PairHalf {
  bool is_store;
  uint32_t size_log2;
  lir::Register reg;
  const lir::Operand* base;
  int32_t offset;
};

std::optional<PairHalf> pair_half_of(const Instruction& instruction) {
  const AddressMode& address = instruction.address;
  if (!address.has_base() || address.has_index() ||
      (address.base_is_reference && !references_are_addresses()) || address.adds_window_register ||
      instruction.order != MemoryOrder::kPlain) {
    return std::nullopt;
  }
  PairHalf half{instruction.opcode == Opcode::kStore, raw(instruction.size),
                instruction.result_location, &instruction.operand_at(address.base),
                address.displacement};
  if (instruction.opcode == Opcode::kVector) {
    const auto& vector = static_cast<const VectorInstruction&>(instruction);
    half.is_store = vector.form == Form::kStore;
    half.size_log2 = raw(vector.access_size);
  } else if (instruction.opcode == Opcode::kLoad) {
    half.size_log2 = size_log2(instruction.loaded_kind);
  } else if (!half.is_store) {
    return std::nullopt;
  }
  if (half.size_log2 < raw(Size::k32)) return std::nullopt;
  if (half.is_store)
    half.reg = instruction.inputs[0].is_operand() ? instruction.operand_of(0).location : lir::kHome;
  return half;
}

// An immediate that is stored is zero.
bool is_general(const PairHalf& half) {
  return half.reg == lir::kHome || lir::is_general(half.reg);
}
Register general_register(const PairHalf& half) {
  return half.reg == lir::kHome ? arm64::zr : lir::as_general(half.reg);
}

}  // namespace

void VectorCodeEmitter::emit_vector(const Instruction& generic) {
  const auto& instruction = static_cast<const VectorInstruction&>(generic);
  switch (instruction.form) {
    case Form::kCompute:
      if (instruction.inputs[kAccumulator].is_operand())
        move_input(instruction.result_location, instruction, kAccumulator);
      return assembler_.emit(
          encode(instruction.op, instruction.size,
                 {number_of(instruction.result_location), number_of(instruction, kLeft),
                  number_of(instruction, kRight), instruction.immediate}));
    case Form::kCopy: return move_input(instruction.result_location, instruction, kLeft);
    case Form::kBlend: return emit_blend(instruction);
    case Form::kLoad:
    case Form::kStore: return emit_access(instruction);
  }
}

// There is an instruction for each of the three inputs that the result may overwrite.
void VectorCodeEmitter::emit_blend(const VectorInstruction& instruction) {
  const uint8_t to = number_of(instruction.result_location);
  const uint8_t mask = number_of(instruction, kAccumulator);
  const uint8_t if_set = number_of(instruction, kLeft);
  const uint8_t if_clear = number_of(instruction, kRight);
  if (to == if_set) return assembler_.emit(encode(VectorOp::kBif, Size::k8, {to, if_clear, mask}));
  if (to == if_clear) return assembler_.emit(encode(VectorOp::kBit, Size::k8, {to, if_set, mask}));
  move_input(instruction.result_location, instruction, kAccumulator);
  assembler_.emit(encode(VectorOp::kBsl, Size::k8, {to, if_set, if_clear}));
}

void VectorCodeEmitter::emit_access(const VectorInstruction& instruction) {
  const arm64::FloatSize size = instruction.access_size;
  const arm64::Place place = assembler_.place_of(address(instruction), raw(size));
  if (instruction.form == Form::kLoad) {
    assembler_.ldr(size, float_result(instruction), place);
  } else {
    assembler_.str(size, float_reg(instruction, kLeft), place);
  }
  note_faulting_access(instruction, assembler_.last_instruction());
}

// After a fault of a pair, either register may have been loaded or stored. Only null, which makes
// both stores fault, leaves a known state.
bool VectorCodeEmitter::try_emit_pair(const Instruction& first, const Instruction& second) {
  std::optional<PairHalf> low = pair_half_of(first);
  std::optional<PairHalf> high = low ? pair_half_of(second) : std::nullopt;
  if (!low || !high || low->is_store != high->is_store || low->size_log2 != high->size_log2 ||
      low->base->value != high->base->value || is_general(*low) != is_general(*high) ||
      (!low->is_store && low->reg == high->reg) || second.fault_reason != DeoptReason::kNone) {
    return false;
  }
  if (first.fault_reason != DeoptReason::kNone &&
      !(low->is_store && first.fault_reason == DeoptReason::kNull)) {
    return false;
  }
  if (low->offset > high->offset) std::swap(low, high);
  if (int64_t{high->offset} - low->offset != 1 << low->size_log2 ||
      !arm64::is_pair_offset(low->offset, low->size_log2)) {
    return false;
  }
  const auto place = arm64::Place::at(lir::as_general(low->base->location), low->offset);
  const auto emit = [&](auto size, auto low_register, auto high_register) {
    if (low->is_store) return assembler_.stp(size, low_register, high_register, place);
    assembler_.ldp(size, low_register, high_register, place);
  };
  if (is_general(*low)) {
    emit(static_cast<Size>(low->size_log2), general_register(*low), general_register(*high));
  } else {
    emit(static_cast<arm64::FloatSize>(low->size_log2), lir::as_floating(low->reg),
         lir::as_floating(high->reg));
  }
  note_faulting_access(first, assembler_.last_instruction());
  return true;
}

}  // namespace bromo::optimizer::machine
