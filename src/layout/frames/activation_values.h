// What the slots of one activation hold, whatever its tier.
#pragma once

#include <vector>

#include "layout/frames/frame_walker.h"

namespace bromo {

struct SlotValue {
  uint64_t bits = 0;
  // By the frame's reference map; false for a constant null in optimized code.
  bool is_reference = false;
  bool is_dead = false;
  const Class* removed = nullptr;  // The class of a scalar-replaced object.
};

// Returns the first `count` of the activation's locals and operands. `scope` is null unless the
// frame is optimized.
std::vector<SlotValue> values_of_activation(const Frame& frame, const Scope* scope, uint32_t count);

// Where a scope's slots start in SiteDescription::values.
size_t first_value_of(const Code& code, const Scope& scope);

}  // namespace bromo
