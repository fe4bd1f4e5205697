// Moves vectors, and keeps them across calls of stubs, which save only a register's scalar.
#include <algorithm>

#include "optimizer/backend/emission/emitter.h"
#include "target/target_description.h"

namespace bromo::optimizer::machine {
namespace {

bool may_call_stub(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kLoadReference:
    case Opcode::kStoreReference:
    case Opcode::kAtomic:
    case Opcode::kMonitorExit:
    case Opcode::kCallLeaf: return true;
    default: return instruction.state != nullptr;
  }
}

}  // namespace

// --- Calls

void CodeEmitter::reserve_vector_area() {
  uint32_t bytes = 0;
  for (const lir::Block* block : function_.blocks) {
    for (const lir::Instruction* each : block->instructions) {
      const codegen::LiveVectors live = live_vectors(machine_instruction(each));
      bytes = std::max(bytes, std::popcount(live.registers) * live.bytes);
    }
  }
  vector_area_slot_ = function_.slot_count += bytes / kSlotBytes;
}

codegen::LiveVectors CodeEmitter::live_vectors(const Instruction& instruction) const {
  if (!may_call_stub(instruction)) return {};
  return {static_cast<uint32_t>(instruction.live_vectors >> kRegistersPerBank),
          instruction.live_vector_bytes, FrameLayout::offset_of_slot(vector_area_slot_)};
}

void CodeEmitter::save_vectors(const Instruction& instruction) {
  const codegen::LiveVectors live = live_vectors(instruction);
  masm_.save_vectors(live);
  if (function_.has_wide_vectors && live.bytes <= 16) masm_.drop_wide_vectors();
}

bool CodeEmitter::has_wide_vectors(const lir::Block& block) const {
  const auto is_wide = [&](lir::Value value) { return lir::is_wide_vector(function_[value].type); };
  const auto works_on_wide = [&](const lir::Instruction* instruction) {
    return instruction->live_vector_bytes > 16 || is_wide(instruction->result) ||
           std::ranges::any_of(instruction->operands, is_wide, &lir::Operand::value);
  };
  return std::ranges::any_of(block.instructions, works_on_wide) ||
         std::ranges::any_of(block.moves, is_wide, &lir::Move::target) ||
         std::ranges::any_of(block.exit_moves, is_wide, &lir::Move::target);
}

void CodeEmitter::find_blocks_after_wide_vectors() {
  follows_wide_vectors_.resize(function_.blocks.size());
  std::vector<const lir::Block*> spreading;
  for (const lir::Block* block : function_.blocks) {
    if (!has_wide_vectors(*block)) continue;
    follows_wide_vectors_[block->index] = true;
    spreading.push_back(block);
  }
  while (!spreading.empty()) {
    const lir::Block* block = spreading.back();
    spreading.pop_back();
    for (const lir::Block* next : block->successors) {
      if (follows_wide_vectors_[next->index]) continue;
      follows_wide_vectors_[next->index] = true;
      if (std::ranges::none_of(next->instructions, &lir::Instruction::is_call))
        spreading.push_back(next);
    }
  }
}

void CodeEmitter::drop_wide_vectors() {
  if (function_.has_wide_vectors && follows_wide_vectors_[block_->index]) masm_.drop_wide_vectors();
}

// --- Moves

// A cycle of moves names the general scratch register as its spare. For a vector that stands for
// the floating one.
void CodeEmitter::transfer_vector(const lir::Transfer& transfer) {
  const auto [value, from, to] = transfer;
  const lir::ValueInfo& info = function_[value];
  const uint32_t bytes = lir::bytes_on_stack(info.type);
  const bool is_in_memory = !from.is_register() && !to.is_register();
  if (is_in_memory && holds_spare_vector_) {
    for (uint32_t word = 0; word < bytes / kSlotBytes; ++word)
      masm_.store(Size::k64, slot_address(to.slot() - word), slot_address(from.slot() - word));
    return;
  }
  const auto register_of = [](lir::Storage storage) {
    return storage.is_register() && !storage.is_general() ? storage.floating() : kFloatScratch;
  };
  if (from.is_general() || to.is_general()) holds_spare_vector_ = to.is_general();
  if (from.is_constant() && lowering_.bits_of(info) == VectorBits{}) {
    masm_.clear_float(register_of(to));
  } else if (!from.is_register()) {
    masm_.move_vector(bytes, register_of(to),
                      from.is_constant() ? home_of(value) : slot_address(from.slot()));
  } else if (to.is_register()) {
    masm_.move_vector(bytes, register_of(to), register_of(from));
  }
  if (!to.is_register()) masm_.store_vector(bytes, slot_address(to.slot()), register_of(from));
}

// --- Constants

Memory CodeEmitter::vector_literal(lir::Value value) {
  std::optional<int32_t>& offset = literal_offsets_[value];
  if (!offset) {
    const size_t words = lir::bytes_on_stack(function_[value].type) / sizeof(uint64_t);
    vector_literals_.resize(align_up(vector_literals_.size(), words));
    offset = static_cast<int32_t>(vector_literals_.size() * sizeof(uint64_t));
    std::ranges::copy(std::span{lowering_.bits_of(function_[value])}.first(words),
                      std::back_inserter(vector_literals_));
  }
  return Memory::at(vector_literals_start_, *offset);
}

void CodeEmitter::emit_vector_literals() {
  if (vector_literals_.empty()) return;
  masm_.align(target_description().entry_alignment);
  masm_.bind(vector_literals_start_);
  for (const uint64_t word : vector_literals_) masm_.emit64(word);
}

}  // namespace bromo::optimizer::machine
