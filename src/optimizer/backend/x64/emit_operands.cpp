// Turns locations into operands, and moves values between them.
//
// A slot is always written whole and read at its value's size, so every load can be forwarded from
// the store before it.
#include "optimizer/backend/x64/emitter.h"

namespace bromo::optimizer::machine {
namespace {

using lir::Place;

constexpr Size size_of(lir::Type type) {
  return type == lir::Type::kInt64 || type == lir::Type::kDouble ? Size::k64 : Size::k32;
}

Immediate immediate_of(const lir::ValueInfo& constant) {
  const bool is_link = constant.origin == lir::Origin::kMetadata;
  const bool is_short = size_of(constant.type) == Size::k32;
  return {is_short ? static_cast<int32_t>(constant.bits) : constant.bits,
          is_link ? RelocationKind::kMetadata : RelocationKind::kNone};
}

}  // namespace

Memory Emitter::slot_address(uint32_t slot) {
  return Memory{x64::rbp, FrameLayout::offset_of_slot(slot)};
}

Place Emitter::place_of(const lir::Operand& operand) const {
  return Place::of(function_[operand.value], operand.location);
}

Memory Emitter::home_of(lir::Value value) {
  const lir::ValueInfo& info = function_[value];
  if (!info.is_constant()) return slot_address(info.slot);
  if (info.origin == lir::Origin::kConstantTable) {
    return Memory::constant_slot(static_cast<int32_t>(info.bits * sizeof(Ref)));
  }
  uint32_t& number = literal_numbers_[value];
  if (number == 0) {
    literals_.push_back(info.bits);
    number = static_cast<uint32_t>(literals_.size());
  }
  return Memory::at(literals_start_, static_cast<int32_t>((number - 1) * sizeof(int64_t)));
}

Memory Emitter::address(const Instruction& instruction, Register temp) {
  const AddressMode& mode = instruction.address;
  const auto register_at = [&](int8_t index, Register otherwise) {
    return index == AddressMode::kAbsent ? otherwise
                                         : general(instruction.operands[index].location);
  };
  Register base = register_at(mode.base, mode.fixed_base);
  const Register index = register_at(mode.index, kNoRegister);
  if (mode.base_is_reference) {
    if (index == kNoRegister) return masm_.field_address(base, 0U, temp).plus(mode.displacement);
    if (!mode.has_scaled_index()) {
      return masm_.field_address(base, index, temp).plus(mode.displacement);
    }
    masm_.load_object_address(temp, base);
    base = temp;
  } else if (mode.adds_window_register) {
    const Memory start = base == kNoRegister ? Memory::in_window(index, mode.scale)
                         : index == kNoRegister
                             ? Memory::linked(base)
                             : masm_.linked_element(base, index, mode.scale, temp);
    return start.plus(mode.displacement).relocated(mode.relocation);
  }
  if (base == kNoRegister && index != kNoRegister && mode.scale == Scale::k1) {
    return Memory{index, mode.displacement}.relocated(mode.relocation);
  }
  return Memory{base, index, mode.scale, mode.displacement}.relocated(mode.relocation);
}

Operand Emitter::operand(const Instruction& instruction, int input) {
  if (instruction.inputs[input].is_memory()) return address(instruction);
  const lir::Operand& used = operand_of(instruction, input);
  if (used.location == lir::kHome) return home_of(used.value);
  return general(used.location);
}

x64::XmmOperand Emitter::float_operand(const Instruction& instruction, int input) {
  if (instruction.inputs[input].is_memory()) return address(instruction);
  const lir::Operand& used = operand_of(instruction, input);
  if (used.location == lir::kHome) return home_of(used.value);
  return floating(used.location);
}

void Emitter::move_input(lir::Register to, const Instruction& instruction, int input) {
  const lir::Operand& used = operand_of(instruction, input);
  transfer({used.value, place_of(used), Place::of_register(to)});
}

lir::Transfer Emitter::transfer_for(const lir::Move& move) const {
  return {move.source, Place::of(function_[move.source], move.from),
          Place::of(function_[move.target], move.to)};
}

void Emitter::store_definition(lir::Value value, lir::Register location) {
  if (!function_[value].is_stored_at_definition) return;
  transfer({value, Place::of_register(location), Place::of_slot(function_[value].slot)});
}

void Emitter::resolve_moves() {
  moves_.resolve([&](const lir::Transfer& each) { transfer(each); });
}

void Emitter::transfer(const lir::Transfer& transfer) {
  const auto [value, from, to] = transfer;
  if (from == to) return;
  if (from.is_constant()) return transfer_constant(value, to);
  const Size size = size_of(function_[value].type);
  if (!to.is_register()) {
    const Memory slot = slot_address(to.slot());
    if (from.is_general()) return assembler_.mov(Size::k64, slot, general(from.reg()));
    if (from.is_register())
      return assembler_.mov_float(Precision::kDouble, slot, floating(from.reg()));
    assembler_.mov_float(precision_of(size), kFloatScratch, slot_address(from.slot()));
    assembler_.mov_float(Precision::kDouble, slot, kFloatScratch);
  } else if (to.is_general()) {
    const Register target = general(to.reg());
    if (from.is_general()) return assembler_.mov(size, target, general(from.reg()));
    if (from.is_register()) return assembler_.mov_bits(size, target, floating(from.reg()));
    assembler_.mov(size, target, slot_address(from.slot()));
  } else {
    const XmmRegister target = floating(to.reg());
    if (from.is_general()) return assembler_.mov_bits(size, target, general(from.reg()));
    if (from.is_register())
      return assembler_.mov_float(precision_of(size), target, floating(from.reg()));
    assembler_.mov_float(precision_of(size), target, slot_address(from.slot()));
  }
}

void Emitter::transfer_constant(lir::Value value, Place to) {
  const lir::ValueInfo& info = function_[value];
  const Size size = size_of(info.type);
  const bool is_object = info.origin == lir::Origin::kConstantTable;
  if (to.is_general()) {
    const Register target = general(to.reg());
    if (is_object) return assembler_.mov(size, target, home_of(value));
    if (info.bits == 0) return assembler_.xor_(Size::k32, target, target);
    assembler_.mov(size, target, immediate_of(info));
  } else if (to.is_register()) {
    const XmmRegister target = floating(to.reg());
    if (info.bits == 0) return assembler_.sse(x64::VectorOp::kXorps, target, target);
    assembler_.mov_float(precision_of(size), target, home_of(value));
  } else if (is_object) {
    assembler_.mov(size, kScratch, home_of(value));
    assembler_.mov(Size::k64, slot_address(to.slot()), kScratch);
  } else {
    masm_.store(Size::k64, slot_address(to.slot()), immediate_of(info));
  }
}

}  // namespace bromo::optimizer::machine
