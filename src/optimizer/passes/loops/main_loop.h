// The loop that unrolling and vectorizing put in front of a counted loop.
#pragma once

#include "optimizer/passes/loops/counted_loop.h"

namespace bromo::optimizer {

// The main loop runs while at least `batch` more tests of the counter would pass. It then hands its
// phis to the original, which becomes the remainder loop. So nothing after the loop changes, and
// `emit_first_value` of the original gives a value in the main loop's current iteration.
//
// The new blocks have dominators, so the emitter serves for several loops before the next analysis.
class MainLoop {
 public:
  // The emitter is at the preheader's end, and is left in the main loop's empty body. The main loop
  // does not run if the kInt `must_skip` is not 0.
  MainLoop(Emitter& emitter, const CountedLoop& counted, int32_t batch, Node* must_skip);

  // The main loop's phi for one of the original's. Its second input is still the original's.
  static Node* phi_for(const Node* original) { return original->input(0); }
  // Makes the current batch the last, unless the test holds.
  void continue_only_if(Emitter& emitter, Test test) const;

  Node* stop;    // CountedLoop::stop.
  Node* tested;  // CountedLoop::tested, at the start of the body.
  Block* header;
  Block* body;  // The caller fills it, and leads it back to the header.

 private:
  Node* closed_limit_;  // A limit that no value of the counter passes.
};

}  // namespace bromo::optimizer
