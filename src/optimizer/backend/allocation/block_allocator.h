// Allocates the registers within one block, given what they hold at its start.
#pragma once

#include "optimizer/backend/allocation/next_uses.h"
#include "optimizer/backend/allocation/register_hints.h"

namespace bromo::optimizer::lir {

constexpr RegisterMask bank_of(Type type) {
  return is_floating(type) ? ~kGeneralRegisters : kGeneralRegisters;
}

class BlockAllocator : Immovable {
 public:
  BlockAllocator(Function& function, NextUses& next_uses, RegisterHints& hints,
                 RegisterMask allocatable);

  // Finds the uses within the block, and which of its phis are live.
  void scan(Block& block);
  // After `scan`: from the block's start, for its phis and the values that come into it.
  Distance first_use(Value value) const { return ranges_[value].next_use; }
  // After `scan`: goes from `block.at_entry` to `block.at_exit`. It may be repeated.
  void allocate(Block& block);

 private:
  // An instruction reads its operands at one time and writes its result at the next. Its late
  // operands last until then.
  enum class Time : uint32_t { kBlockStart = 0, kLiveOut = UINT32_MAX };
  static Time reading_time(uint32_t index) { return Time{2 * index + 1}; }
  static Time writing_time(uint32_t index) { return Time{2 * index + 2}; }

  struct LiveRange {
    uint32_t scan_stamp = 0;  // The rest is about the scan that has this stamp.
    Time end = Time::kBlockStart;
    Distance next_use = kHere;
    Register location = kHome;
  };

  LiveRange& extend(Value value, Time end);
  bool is_live_after(Value value, Time time) const {
    return ranges_[value].scan_stamp == stamp_ && ranges_[value].end > time;
  }

  void enter(Block& block);
  void allocate_instruction(Instruction& instruction);
  void place_operands(Instruction& instruction);
  void load_operand(const Instruction& instruction, Operand& operand, Distance next_use);
  void place_temps(Instruction& instruction);
  void save_from_clobbers(RegisterMask clobbers);
  void place_result(Instruction& instruction);
  Register choose_result(const Instruction& instruction);
  void note_live_vectors(Instruction& instruction) const;
  void take_snapshot(Instruction& instruction);
  void release_dead_values(const Instruction& instruction, Time time);

  RegisterMask candidates_for(Value value) const {
    return allocatable_ & bank_of(function_[value].type);
  }
  Register pick_free(Value value, RegisterMask candidates) const;
  Register acquire(Value value, RegisterMask candidates);
  void bring_to(Value value, Register reg);
  void occupy(Register reg, Value value, bool is_clean);
  void make_clean(Register reg);
  void release(Register reg);

  Function& function_;
  NextUses& next_uses_;
  RegisterHints& hints_;
  const RegisterMask allocatable_;
  ValueMap<LiveRange> ranges_;
  // For each operand and result of the block, the last on top: where the value is used next.
  ArenaVector<Distance> following_uses_;
  ArenaVector<Value> references_;  // The live references, and some that have died.

  Block* block_ = nullptr;
  uint32_t stamp_ = 0;
  uint32_t index_ = 0;
  Distance position_ = kHere;
  RegisterFile file_;
  RegisterMask locked_ = 0;        // Registers that the current instruction needs.
  RegisterMask loop_carried_ = 0;  // What the enclosing loop's header will want back.
};

}  // namespace bromo::optimizer::lir
