// Invariant: a live value is in at most one register, and if it is in none, it is at home.
#include "optimizer/backend/block_allocator.h"

#include <algorithm>

namespace bromo::optimizer::lir {

BlockAllocator::BlockAllocator(Function& function, NextUses& next_uses, RegisterHints& hints,
                               RegisterMask allocatable)
    : function_{function},
      next_uses_{next_uses},
      hints_{hints},
      allocatable_{allocatable},
      lives_{function},
      following_uses_{function.arena},
      references_{function.arena} {}

BlockAllocator::Life& BlockAllocator::touch(Value value, Time end) {
  Life& life = lives_[value];
  if (life.scan_stamp != stamp_) life = {stamp_, end, ~Distance{0}, kHome};
  life.end = std::max(life.end, end);
  return life;
}

void BlockAllocator::scan(Block& block) {
  stamp_ = function_.new_visit_stamp();
  following_uses_.clear();
  Distance position = 0;
  for (const Instruction* instruction : block.instructions) position += length_of(*instruction);
  for (const NextUse& use : next_uses_.live_out(block)) {
    touch(use.value, kLiveOut).next_use = position + use.distance;
  }
  for (auto i = static_cast<uint32_t>(block.instructions.size()); i-- > 0;) {
    const Instruction& instruction = *block.instructions[i];
    const Time reading = 2 * i + 1;
    position -= length_of(instruction);
    if (instruction.result != Value::kNone) {
      following_uses_.push_back(touch(instruction.result, 0).next_use);
    }
    for (size_t k = instruction.operands.size(); k-- > 0;) {
      const Operand& operand = instruction.operands[k];
      following_uses_.push_back(touch(operand.value, reading + operand.is_late).next_use);
    }
    for (const Operand& operand : instruction.operands) {
      Distance& next_use = lives_[operand.value].next_use;
      next_use =
          std::min(next_use, position + (operand.policy == Policy::kAnywhere ? kFar / 2 : 0));
    }
    const Time state_end = instruction.state_is_early ? reading : reading + 1;
    for_each_new_state_value(instruction.state, stamp_,
                             [&](Value value) { touch(value, state_end); });
  }
  for (Phi& phi : block.phis) phi.is_live = is_live_after(phi.result, 0);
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
  position_ = 0;
  loop_carried_ = block.loop == nullptr ? 0 : block.loop->header->at_entry.occupied;
  for (const Register reg : RegistersIn{block.at_entry.occupied}) {
    const Value value = block.at_entry.values[reg];
    if (is_live_after(value, 0)) {
      lives_[value].location = reg;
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
    Life& life = lives_[operand.value];
    const bool is_lost = operand.is_late && (mask_of(life.location) & instruction.clobbers) != 0;
    operand.location = is_lost ? kHome : life.location;
    locked_ |= mask_of(operand.location);
    life.next_use = following_uses_.back();
    following_uses_.pop_back();
  }
  if (instruction.landing_pad != nullptr) {
    for (const NextUse& use : next_uses_.live_in(*instruction.landing_pad)) {
      if (lives_[use.value].location != kHome) make_clean(lives_[use.value].location);
    }
  }
  if (instruction.state != nullptr && instruction.state_is_early) take_snapshot(instruction);
  save_from_clobbers(instruction.clobbers | mask_of(instruction.fixed_result));
  release_dead_values(instruction, reading_time());
  if (instruction.result != Value::kNone) instruction.result_location = choose_result(instruction);
  if (instruction.state != nullptr && !instruction.state_is_early) take_snapshot(instruction);
  release_dead_values(instruction, reading_time() + 1);
  if (instruction.result != Value::kNone) place_result(instruction);
}

void BlockAllocator::place_operands(Instruction& instruction) {
  for (const Operand& operand : instruction.operands) {
    if (operand.policy != Policy::kAnywhere) locked_ |= mask_of(lives_[operand.value].location);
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
  const Register location = lives_[operand.value].location;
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
    if (!is_live_after(value, reading_time())) {
      release(reg);
      continue;
    }
    const RegisterMask free = candidates_for(value) & ~(file_.occupied | locked_ | clobbers);
    const bool is_wanted = !file_.is_clean(reg) || lives_[value].next_use - position_ < kFar;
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
  lives_[value].next_use = following_uses_.back();
  following_uses_.pop_back();
  if (!is_live_after(value, reading_time() + 1)) return;
  occupy(instruction.result_location, value, false);
  if (function_[value].type == Type::kReference) references_.push_back(value);
}

void BlockAllocator::take_snapshot(Instruction& instruction) {
  if (instruction.snapshot == nullptr) instruction.snapshot = function_.arena.make<Snapshot>();
  instruction.snapshot->registers = file_;
  if (!instruction.is_safepoint) return;
  std::erase_if(references_, [&](Value value) { return !is_live_after(value, reading_time()); });
  const std::span<Value> live = function_.arena.make_array<Value>(references_.size());
  std::copy(references_.begin(), references_.end(), live.begin());
  instruction.snapshot->live_references = live;
}

void BlockAllocator::release_dead_values(const Instruction& instruction, Time time) {
  RegisterMask suspects = 0;
  if (instruction.state != nullptr) {
    suspects = file_.occupied;
  } else {
    for (const Operand& operand : instruction.operands) {
      suspects |= mask_of(lives_[operand.value].location);
    }
  }
  for (const Register reg : RegistersIn{suspects}) {
    if (lives_[file_.values[reg]].end <= time) release(reg);
  }
}

Register BlockAllocator::pick_free(Value value, RegisterMask candidates) const {
  if (const Register liked = hints_.choose(value, candidates); liked != kNoRegister) return liked;
  const RegisterMask unclaimed = candidates & ~loop_carried_;
  return first_in(unclaimed != 0 ? unclaimed : candidates);
}

// Frees one of `candidates` if it has to: the one needed last, and rather one that needs no store.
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
    const uint64_t distance = lives_[held].next_use - position_;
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
  const Register from = lives_[value].location;
  const bool is_clean = from == kHome || file_.is_clean(from);
  block_->moves.push_back({value, value, from, reg, index_});
  if (from != kHome) release(from);
  occupy(reg, value, is_clean);
}

void BlockAllocator::occupy(Register reg, Value value, bool is_clean) {
  file_.put(reg, value, is_clean);
  lives_[value].location = reg;
  hints_.note_assignment(value, reg);
}

void BlockAllocator::make_clean(Register reg) {
  if (file_.is_clean(reg)) return;
  block_->moves.push_back({file_.values[reg], file_.values[reg], reg, kHome, index_});
  file_.clean |= mask_of(reg);
}

void BlockAllocator::release(Register reg) {
  lives_[file_.values[reg]].location = kHome;
  file_.remove(reg);
}

}  // namespace bromo::optimizer::lir
