// What the slots of one activation hold, whatever its tier.
#pragma once

#include <vector>

#include "layout/frames/frame_walker.h"

namespace bromo {

struct SlotValue {
  uint64_t bits = 0;
  bool is_reference = false;  // By the frame's map. A constant null in optimized code is not.
  bool is_dead = false;
  const Class* removed = nullptr;  // Of an object that the optimizer has done without.
};

// The first `count` of its locals and operands. `scope` is null unless the frame is optimized.
std::vector<SlotValue> values_of_activation(const Frame& frame, const Scope* scope, uint32_t count);

// Where a scope's slots start in SiteDescription::values.
size_t first_value_of(const Code& code, const Scope& scope);

}  // namespace bromo
