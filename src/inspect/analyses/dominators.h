#pragma once

#include "base/function_ref.h"
#include "base/index.h"
#include "inspect/analyses/vertex.h"
#include "inspect/io/indexed_vector.h"

namespace bromo::inspect {

// A vertex's place in depth-first order, so a dominator comes before all that it dominates.
enum class Position : uint32_t {};
void is_index(Position);
// The super root's.
inline constexpr Position kTop{0};

// Of the vertices that the super root leads to.
struct Dominators {
  IndexedVector<Position, Vertex> vertex;
  IndexedVector<Position, Position> parent;  // The immediate dominator.
};

using Successors = FunctionRef<void(Vertex vertex, FunctionRef<void(Vertex)> visit)>;

Dominators find_dominators(Vertex vertex_limit, Successors successors);

}  // namespace bromo::inspect
