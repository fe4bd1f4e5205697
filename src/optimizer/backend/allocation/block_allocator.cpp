// Invariant: a live value is in at most one register, and if it is in none, it is at home.
#include "optimizer/backend/allocation/block_allocator.h"

#include <algorithm>

namespace bromo::optimizer::lir {

BlockAllocator::BlockAllocator(Function& function, NextUses& next_uses, RegisterHints& hints,
                               RegisterMask allocatable)
    : function_{function},
      next_uses_{next_uses},
      hints_{hints},
      allocatable_{allocatable},
      ranges_{function},
      following_uses_{function.arena},
      references_{function.arena} {}

BlockAllocator::LiveRange& BlockAllocator::extend(Value value, Time end) {
  LiveRange& range = ranges_[value];
  if (range.scan_stamp != stamp_) range = {stamp_, end, Distance{UINT32_MAX}, kHome};
  range.end = std::max(range.end, end);
  return range;
}

void BlockAllocator::scan(Block& block) {
  stamp_ = function_.new_visit_stamp();
  following_uses_.clear();
  Distance position = kHere;
  for (const Instruction* instruction : block.instructions) position += length_of(*instruction);
  for (const NextUse& use : next_uses_.live_out(block)) {
    extend(use.value, Time::kLiveOut).next_use = position + use.distance;
  }
  for (auto i = static_cast<uint32_t>(block.instructions.size()); i-- > 0;) {
    const Instruction& instruction = *block.instructions[i];
    position -= length_of(instruction);
    if (instruction.result != Value::kNone) {
      following_uses_.push_back(extend(instruction.result, Time::kBlockStart).next_use);
    }
    for (size_t k = instruction.operands.size(); k-- > 0;) {
      const Operand& operand = instruction.operands[k];
      const Time end = operand.is_late ? writing_time(i) : reading_time(i);
      following_uses_.push_back(extend(operand.value, end).next_use);
    }
    for (const Operand& operand : instruction.operands) {
      Distance& next_use = ranges_[operand.value].next_use;
      next_use =
          std::min(next_use, position + (operand.policy == Policy::kAnywhere ? kFar / 2 : kHere));
    }
    const Time state_end = instruction.state_is_early ? reading_time(i) : writing_time(i);
    for_each_new_state_value(instruction.state, stamp_,
                             [&](Value value) { extend(value, state_end); });
  }
  for (Phi& phi : block.phis) phi.is_live = is_live_after(phi.result, Time::kBlockStart);
}

void BlockAllocator::allocate(Block& block) {
  enter(block);
  for (index_ = 0; index_ < block.instructions.size(); ++index_) {
    Instruction& instruction = *block.instructions[index_];
    allocate_instruction(instruction);
    position_ += length_of(instruction);
  }
  block.at_exit = file_;
}

void BlockAllocator::enter(Block& block) {
  block_ = &block;
  block.moves.clear();
  position_ = kHere;
  loop_carried_ = block.loop == nullptr ? 0 : block.loop->header->at_entry.occupied;
  for (const Register reg : RegistersIn{block.at_entry.occupied}) {
    const Value value = block.at_entry.values[reg];
    if (is_live_after(value, Time::kBlockStart)) {
      ranges_[value].location = reg;
    } else {
      block.at_entry.remove(reg);
    }
  }
  file_ = block.at_entry;

  references_.clear();
  const auto track = [&](Value value) {
    const ValueInfo& info = function_[value];
    if (info.type == Type::kReference && !info.is_constant()) references_.push_back(value);
  };
  for (const NextUse& use : next_uses_.live_in(block)) track(use.value);
  for (const Phi& phi : block.phis) track(phi.result);
}

void BlockAllocator::allocate_instruction(Instruction& instruction) {
  locked_ = 0;
  place_operands(instruction);
  place_temps(instruction);
  for (Operand& operand : instruction.operands) {
    LiveRange& range = ranges_[operand.value];
    const bool is_lost = operand.is_late && (mask_of(range.location) & instruction.clobbers) != 0;
    operand.location = is_lost ? kHome : range.location;
    locked_ |= mask_of(operand.location);
    range.next_use = following_uses_.back();
    following_uses_.pop_back();
  }
  if (instruction.landing_pad != nullptr) {
    for (const NextUse& use : next_uses_.live_in(*instruction.landing_pad)) {
      if (ranges_[use.value].location != kHome) make_clean(ranges_[use.value].location);
    }
  }
  if (instruction.state != nullptr && instruction.state_is_early) take_snapshot(instruction);
  save_from_clobbers(instruction.clobbers | mask_of(instruction.fixed_result));
  if (function_.has_vectors) note_live_vectors(instruction);
  release_dead_values(instruction, reading_time(index_));
  if (instruction.result != Value::kNone) instruction.result_location = choose_result(instruction);
  if (instruction.state != nullptr && !instruction.state_is_early) take_snapshot(instruction);
  release_dead_values(instruction, writing_time(index_));
  if (instruction.result != Value::kNone) place_result(instruction);
}

void BlockAllocator::place_operands(Instruction& instruction) {
  for (const Operand& operand : instruction.operands) {
    if (operand.policy != Policy::kAnywhere) locked_ |= mask_of(ranges_[operand.value].location);
  }
  // Late operands go first, since a value may be an early one as well.
  for (const bool late : {true, false}) {
    size_t place = following_uses_.size();
    for (Operand& operand : instruction.operands) {
      const Distance next_use = following_uses_[--place];
      if (operand.is_late == late && operand.policy != Policy::kAnywhere) {
        load_operand(instruction, operand, next_use);
      }
    }
  }
}

void BlockAllocator::load_operand(const Instruction& instruction, Operand& operand,
                                  Distance next_use) {
  const RegisterMask lost = instruction.clobbers | mask_of(instruction.fixed_result);
  const Register location = ranges_[operand.value].location;
  if (location != kHome && !(operand.is_late && (mask_of(location) & lost) != 0)) return;

  RegisterMask candidates = candidates_for(operand.value) & ~locked_;
  if (operand.is_late || (candidates & ~lost) != 0) candidates &= ~lost;
  if (operand.policy == Policy::kRegisterOrHome && location == kHome) {
    // Reading memory in place is free, so a load has to serve a second use and evict nothing.
    if (next_use - position_ >= kFar || (candidates & ~file_.occupied) == 0) return;
  }
  const Register reg = acquire(operand.value, candidates);
  bring_to(operand.value, reg);
  locked_ |= mask_of(reg);
}

void BlockAllocator::place_temps(Instruction& instruction) {
  const RegisterMask usable =
      allocatable_ & ~instruction.clobbers & ~mask_of(instruction.fixed_result);
  for (int i = 0; i < instruction.general_temps + instruction.float_temps; ++i) {
    const RegisterMask bank =
        i < instruction.general_temps ? kGeneralRegisters : ~kGeneralRegisters;
    instruction.temps[i] = acquire(Value::kNone, usable & bank & ~locked_);
    locked_ |= mask_of(instruction.temps[i]);
  }
}

// A move leaves the old register intact, so an early operand can still be read there.
void BlockAllocator::save_from_clobbers(RegisterMask clobbers) {
  for (const Register reg : RegistersIn{file_.occupied & clobbers}) {
    const Value value = file_.values[reg];
    if (!is_live_after(value, reading_time(index_))) {
      release(reg);
      continue;
    }
    const RegisterMask free = candidates_for(value) & ~(file_.occupied | locked_ | clobbers);
    const bool is_wanted = !file_.is_clean(reg) || ranges_[value].next_use - position_ < kFar;
    if (free != 0 && is_wanted) {
      bring_to(value, pick_free(value, free));
    } else {
      make_clean(reg);
      release(reg);
    }
  }
}

Register BlockAllocator::choose_result(const Instruction& instruction) {
  if (instruction.fixed_result != kNoRegister) return instruction.fixed_result;
  RegisterMask candidates = candidates_for(instruction.result);
  // A slow path may write the result before it reads a late operand or the state.
  for (const Operand& operand : instruction.operands) {
    if (operand.is_late) candidates &= ~mask_of(operand.location);
  }
  for (int i = 0; i < instruction.general_temps + instruction.float_temps; ++i) {
    candidates &= ~mask_of(instruction.temps[i]);
  }
  RegisterMask reusable = 0;
  for (int i = 0; i < instruction.reusable_operands; ++i) {
    reusable |= mask_of(instruction.operands[i].location);
  }
  reusable &= candidates & ~file_.occupied;
  return acquire(instruction.result, reusable != 0 ? reusable : candidates);
}

void BlockAllocator::place_result(Instruction& instruction) {
  const Value value = instruction.result;
  ranges_[value].next_use = following_uses_.back();
  following_uses_.pop_back();
  if (!is_live_after(value, writing_time(index_))) return;
  occupy(instruction.result_location, value, false);
  if (function_[value].type == Type::kReference) references_.push_back(value);
}

void BlockAllocator::note_live_vectors(Instruction& instruction) const {
  instruction.live_vectors = 0;
  instruction.live_vector_bytes = 0;
  for (const Register reg : RegistersIn{file_.occupied & ~kGeneralRegisters}) {
    const Type type = function_[file_.values[reg]].type;
    if (!is_vector(type)) continue;
    instruction.live_vectors |= mask_of(reg);
    instruction.live_vector_bytes =
        std::max(instruction.live_vector_bytes, static_cast<uint8_t>(bytes_on_stack(type)));
  }
}

void BlockAllocator::take_snapshot(Instruction& instruction) {
  if (instruction.snapshot == nullptr) instruction.snapshot = function_.arena.make<Snapshot>();
  instruction.snapshot->registers = file_;
  if (!instruction.is_safepoint) return;
  std::erase_if(references_,
                [&](Value value) { return !is_live_after(value, reading_time(index_)); });
  const std::span<Value> live = function_.arena.make_array<Value>(references_.size());
  std::copy(references_.begin(), references_.end(), live.begin());
  instruction.snapshot->live_references = live;
}

void BlockAllocator::release_dead_values(const Instruction& instruction, Time time) {
  RegisterMask maybe_dead = 0;
  if (instruction.state != nullptr) {
    maybe_dead = file_.occupied;
  } else {
    for (const Operand& operand : instruction.operands) {
      maybe_dead |= mask_of(ranges_[operand.value].location);
    }
  }
  for (const Register reg : RegistersIn{maybe_dead}) {
    if (ranges_[file_.values[reg]].end <= time) release(reg);
  }
}

Register BlockAllocator::pick_free(Value value, RegisterMask candidates) const {
  if (const Register preferred = hints_.choose(value, candidates); preferred != kNoRegister)
    return preferred;
  const RegisterMask unclaimed = candidates & ~loop_carried_;
  return first_in(unclaimed != 0 ? unclaimed : candidates);
}

// If no candidate is free, evicts the value that is needed last, and rather one that needs no
// store.
Register BlockAllocator::acquire(Value value, RegisterMask candidates) {
  BROMO_CHECK(candidates != 0);
  if (const RegisterMask free = candidates & ~file_.occupied; free != 0) {
    return pick_free(value, free);
  }
  Register victim = kNoRegister;
  uint64_t best_score = 0;
  for (const Register reg : RegistersIn{candidates}) {
    const Value held = file_.values[reg];
    const bool is_loop_invariant =
        block_->loop != nullptr && !function_[held].is_constant() &&
        next_uses_.defining_block(held).index < block_->loop->header->index;
    const uint64_t distance = raw(ranges_[held].next_use - position_);
    const uint64_t score = (distance + 1) * (file_.is_clean(reg) || is_loop_invariant ? 3 : 1);
    if (score > best_score) {
      best_score = score;
      victim = reg;
    }
  }
  make_clean(victim);
  release(victim);
  return victim;
}

void BlockAllocator::bring_to(Value value, Register reg) {
  const Register from = ranges_[value].location;
  const bool is_clean = from == kHome || file_.is_clean(from);
  block_->moves.push_back({value, value, from, reg, index_});
  if (from != kHome) release(from);
  occupy(reg, value, is_clean);
}

void BlockAllocator::occupy(Register reg, Value value, bool is_clean) {
  file_.put(reg, value, is_clean);
  ranges_[value].location = reg;
  hints_.note_assignment(value, reg);
}

void BlockAllocator::make_clean(Register reg) {
  if (file_.is_clean(reg)) return;
  block_->moves.push_back({file_.values[reg], file_.values[reg], reg, kHome, index_});
  file_.clean |= mask_of(reg);
}

void BlockAllocator::release(Register reg) {
  ranges_[file_.values[reg]].location = kHome;
  file_.remove(reg);
}

}  // namespace bromo::optimizer::lir
