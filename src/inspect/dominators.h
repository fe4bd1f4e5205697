#pragma once

#include <cstdint>
#include <vector>

#include "base/function_ref.h"

namespace bromo::inspect {

// Of the vertices that vertex 0 leads to. Positions are in depth-first order, so a dominator comes
// before all that it dominates, and vertex 0 is at position 0.
struct Dominators {
  std::vector<uint32_t> vertex;
  std::vector<uint32_t> parent;  // The position of the immediate dominator.
};

using Successors = FunctionRef<void(uint32_t vertex, FunctionRef<void(uint32_t)> visit)>;

Dominators find_dominators(uint32_t vertex_count, Successors successors);

}  // namespace bromo::inspect
