// Where everything lies in an optimized frame.
//
// Below the frame link lie the slots of an adopted template frame if there is one, the spill slots,
// any padding, and the outgoing arguments, of which the last is at the stack pointer.
#pragma once

#include <algorithm>

#include "layout/frames/frame.h"
#include "target/target_description.h"

namespace bromo::optimizer {

// Slots count downwards from the frame pointer, from 1. Arguments are counted in JVM slots.
class FrameLayout {
 public:
  FrameLayout() = default;
  // `most_arguments` is of the largest call.
  FrameLayout(const TargetDescription& target, uint32_t used_slots, uint32_t most_arguments)
      : register_arguments_{target.argument_register_count} {
    const uint32_t outgoing = most_arguments - std::min(most_arguments, register_arguments_);
    slot_count_ = align_up(used_slots + outgoing, target.frame_alignment / kSlotBytes);
  }

  uint32_t slot_count() const { return slot_count_; }
  uint32_t bytes() const { return slot_count_ * kSlotBytes; }

  bool is_in_register(uint32_t argument) const { return argument < register_arguments_; }
  // For an argument that is not in a register, among the `count` of a call.
  uint32_t outgoing_slot(uint32_t argument, uint32_t count) const {
    return slot_count_ - (count - 1 - argument);
  }

  // Offsets from the frame pointer.
  static int32_t offset_of_slot(uint32_t slot) { return -static_cast<int32_t>(slot * kSlotBytes); }
  static int32_t offset_of_parameter(uint32_t argument, uint32_t count) {
    return static_cast<int32_t>(sizeof(FrameLink) + size_t{count - 1 - argument} * kSlotBytes);
  }

 private:
  uint32_t register_arguments_ = 0;
  uint32_t slot_count_ = 0;
};

}  // namespace bromo::optimizer
