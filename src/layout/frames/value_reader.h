#pragma once

#include <cstring>

#include "layout/code/site_description.h"
#include "layout/frames/frame_walker.h"

namespace bromo {

// Returns the bits of a value in an optimized frame; 0 for a dead value or a virtual object.
inline uint64_t read_location(const Frame& frame, ValueLocation location) {
  using In = ValueLocation::In;
  const auto index = static_cast<size_t>(location.payload);
  switch (location.in) {
    case In::kStack: return *at_address<uint64_t>(frame.fp - index * kSlotBytes);
    case In::kRegister: return frame.registers->general[index];
    case In::kFloatRegister: return frame.registers->floating[index];
    case In::kConstant: return index;
    case In::kConstantTable: return frame.code->constants[index].bits();
    case In::kLane: {
      uint64_t bits = 0;  // Those above the lane's are of no account.
      std::memcpy(&bits, at_address<uint8_t>(frame.fp - index), sizeof bits);
      return bits;
    }
    case In::kMaskLane: return *at_address<uint8_t>(frame.fp - index) & 1;
    default: return 0;
  }
}

}  // namespace bromo
