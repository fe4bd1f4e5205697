// Turns locations into operands, and moves values between them.
//
// A slot is always written whole and read at its value's size, so every load can be forwarded from
// the store before it.
#include "optimizer/backend/emission/emitter.h"

namespace bromo::optimizer::machine {
namespace {

using lir::Storage;

constexpr Size size_in_register(lir::Type type) {
  return type == lir::Type::kInt64 || type == lir::Type::kDouble ? Size::k64 : Size::k32;
}

Immediate immediate_of(const lir::ValueInfo& constant) {
  const bool is_link = constant.origin == lir::Origin::kMetadata;
  const bool is_short = size_in_register(constant.type) == Size::k32;
  return {is_short ? static_cast<int32_t>(constant.bits) : constant.bits,
          is_link ? RelocationKind::kMetadata : RelocationKind::kNone};
}

}  // namespace

// --- Operands

// A simple address reaches much further upwards than downwards.
Memory CodeEmitter::slot_address(uint32_t slot) const {
  constexpr uint32_t kNearSlots = 32;
  if (slot <= kNearSlots || target_description().has_complex_addresses)
    return Memory{kFramePointer, FrameLayout::offset_of_slot(slot)};
  return Memory{kStackPointer, static_cast<int32_t>((frame_.slot_count() - slot) * kSlotBytes)};
}

Storage CodeEmitter::storage_of(const lir::Operand& operand) const {
  return Storage::of(function_[operand.value], operand.location);
}

Memory CodeEmitter::home_of(lir::Value value) {
  const lir::ValueInfo& info = function_[value];
  if (!info.is_constant()) return slot_address(info.slot);
  if (info.origin == lir::Origin::kConstantTable) {
    return Memory::constant_slot(static_cast<int32_t>(info.constant_index * sizeof(Ref)));
  }
  if (info.origin == lir::Origin::kVector) return vector_literal(value);
  std::optional<int32_t>& offset = literal_offsets_[value];
  if (!offset) {
    offset = static_cast<int32_t>(literals_.size() * sizeof(int64_t));
    literals_.push_back(info.bits);
  }
  return Memory::at(literals_start_, *offset);
}

Memory CodeEmitter::address(const Instruction& instruction, Register temp) {
  const AddressMode& mode = instruction.address;
  const auto register_at = [&](OperandIndex index) {
    return lir::as_general(instruction.operand_at(index).location);
  };
  const Register base = mode.has_base() ? register_at(mode.base) : mode.fixed_base;
  const Register index = mode.has_index() ? register_at(mode.index) : kNoRegister;
  if (mode.base_is_reference) {
    const Memory start = mode.has_index() ? masm_.indexed_address(base, index, mode.scale, temp)
                                          : masm_.field_address(base, 0U, temp);
    return start.plus(mode.displacement);
  }
  if (mode.adds_window_register) {
    const Memory start = base == kNoRegister ? Memory::in_window(index, mode.scale)
                         : mode.has_index()  ? masm_.linked_element(base, index, mode.scale, temp)
                                             : Memory::linked(base);
    return start.plus(mode.displacement).relocated(mode.relocation);
  }
  if (base == kNoRegister && mode.has_index() && !mode.has_scaled_index()) {
    return Memory{index, mode.displacement}.relocated(mode.relocation);
  }
  return Memory{base, index, mode.scale, mode.displacement}.relocated(mode.relocation);
}

Operand CodeEmitter::operand(const Instruction& instruction, int input) {
  if (instruction.inputs[input].is_memory()) return address(instruction);
  const lir::Operand& used = instruction.operand_of(input);
  if (used.location == lir::kHome) return home_of(used.value);
  return lir::as_general(used.location);
}

FloatOperand CodeEmitter::float_operand(const Instruction& instruction, int input) {
  const bool is_in_register = instruction.inputs[input].is_operand() &&
                              instruction.operand_of(input).location != lir::kHome;
  if (is_in_register) return float_reg(instruction, input);
  return operand(instruction, input).memory();
}

Source CodeEmitter::source(const Instruction& instruction, int input) {
  if (instruction.inputs[input].is_immediate()) return instruction.inputs[input].as_immediate();
  return operand(instruction, input);
}

// --- Moves

void CodeEmitter::move_input(lir::Register to, const Instruction& instruction, int input) {
  const lir::Operand& used = instruction.operand_of(input);
  transfer({used.value, storage_of(used), Storage::of_register(to)});
}

lir::Transfer CodeEmitter::transfer_for(const lir::Move& move) const {
  return {move.source, Storage::of(function_[move.source], move.from),
          Storage::of(function_[move.target], move.to)};
}

void CodeEmitter::store_definition(lir::Value value, lir::Register location) {
  if (!function_[value].is_stored_at_definition) return;
  transfer({value, Storage::of_register(location), Storage::of_slot(function_[value].slot)});
}

// A processor forwards a store soonest between general registers, so a move from slot to slot goes
// through the scratch register unless that is breaking a cycle.
void CodeEmitter::resolve_moves() {
  const Storage scratch = Storage::of_register(lir::register_of(kScratch));
  bool is_scratch_free = true;
  moves_.resolve([&](const lir::Transfer& each) {
    const auto [value, from, to] = each;
    const bool is_between_slots =
        !from.is_constant() && !from.is_register() && !to.is_register() && from != to;
    if (is_between_slots && is_scratch_free && !lir::is_vector(function_[value].type)) {
      transfer({value, from, scratch});
      return transfer({value, scratch, to});
    }
    is_scratch_free &= to != scratch;
    transfer(each);
  });
}

void CodeEmitter::transfer(const lir::Transfer& transfer) {
  const auto [value, from, to] = transfer;
  if (from == to) return;
  if (lir::is_vector(function_[value].type)) return transfer_vector(transfer);
  if (from.is_constant()) return transfer_constant(value, to);
  const Size size = size_in_register(function_[value].type);
  const Precision precision = precision_of(size);
  if (to.is_general()) {
    if (from.is_general()) return masm_.move(size, to.general(), from.general());
    if (from.is_register()) return masm_.float_to_bits(size, to.general(), from.floating());
    masm_.load(size, to.general(), slot_address(from.slot()));
  } else if (to.is_register()) {
    if (from.is_general()) return masm_.bits_to_float(size, to.floating(), from.general());
    masm_.move_float(
        precision, to.floating(),
        from.is_register() ? FloatOperand{from.floating()} : slot_address(from.slot()));
  } else if (from.is_general()) {
    masm_.store(Size::k64, slot_address(to.slot()), from.general());
  } else if (!from.is_register() && holds_spare_vector_) {
    masm_.store(Size::k64, slot_address(to.slot()), slot_address(from.slot()));
  } else {
    // The general scratch register may be breaking a cycle of moves.
    if (!from.is_register()) masm_.move_float(precision, kFloatScratch, slot_address(from.slot()));
    masm_.store_float(Precision::kDouble, slot_address(to.slot()),
                      from.is_register() ? from.floating() : kFloatScratch);
  }
}

void CodeEmitter::transfer_constant(lir::Value value, Storage to) {
  const lir::ValueInfo& info = function_[value];
  const Size size = size_in_register(info.type);
  const bool is_object = info.origin == lir::Origin::kConstantTable;
  if (to.is_general()) {
    masm_.move(size, to.general(), is_object ? Source{home_of(value)} : immediate_of(info));
  } else if (to.is_register()) {
    if (info.bits == 0) return masm_.clear_float(to.floating());
    if (!try_make_float(precision_of(size), to.floating(), immediate_of(info).value))
      masm_.move_float(precision_of(size), to.floating(), home_of(value));
  } else {
    if (is_object) masm_.load(size, kScratch, home_of(value));
    masm_.store(Size::k64, slot_address(to.slot()),
                is_object ? Source{kScratch} : immediate_of(info));
  }
}

void CodeEmitter::emit_bit_cast(const Instruction& instruction) {
  if (lir::is_general(instruction.result_location)) {
    masm_.float_to_bits(instruction.size, result(instruction), float_reg(instruction, 0));
  } else {
    masm_.bits_to_float(instruction.size, float_result(instruction), reg(instruction, 0));
  }
}

}  // namespace bromo::optimizer::machine
