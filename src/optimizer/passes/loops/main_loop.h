// The loop that unrolling puts in front of a counted loop, and what the vectorizer shares with it.
#pragma once

#include "optimizer/passes/loops/counted_loop.h"

namespace bromo::optimizer {

// The main loop runs while at least `batch` more tests of the counter would pass. It then hands its
// phis to the original, which becomes the remainder loop. So nothing after the loop changes.
//
// The new blocks have dominators, so the emitter serves for several loops before the next analysis.
struct MainLoop {
  // The emitter is at the preheader's end.
  MainLoop(Emitter& emitter, const CountedLoop& counted, int32_t batch);

  Block* header;
  Block* body;  // The caller fills it, and leads it back to the header.
};

// Adds the edge to a block that goes in front of a loop, and lets `from` dominate that block.
Block* link_successor(Block* from, Block* block);
// Gives the loop the profile of one that does what batches of so many iterations leave.
void set_remainder_trips(const CountedLoop& counted, int32_t batch);

}  // namespace bromo::optimizer
