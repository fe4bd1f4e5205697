// Counted loops whose body is straight-line code.
#pragma once

#include "optimizer/passes/loops/counted_loop.h"

namespace bromo::optimizer {

// The loop's only branch is its counter's test, and the loop makes no call.
struct StraightLoop {
  static std::optional<StraightLoop> of(Arena& arena, const CountedLoop& counted);

  const Loop& loop() const { return *counted.loop; }

  CountedLoop counted;
  std::span<Node*> phis;
  std::span<Node*> body;  // In order, without phis, terminators and the poll.
  Node* poll;             // Null, or the last node before the back edge.
};

}  // namespace bromo::optimizer
