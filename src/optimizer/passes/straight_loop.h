// Counted loops without branches, and the faster copies that can run their first iterations.
#pragma once

#include <tsl/robin_map.h>

#include "optimizer/passes/counted_loop.h"

namespace bromo::optimizer {

// Its only exit is its counter's test, and it neither calls nor has a loop inside.
struct StraightLoop {
  static ArenaVector<StraightLoop> all(Graph& graph);

  const Loop& loop() const { return *counted.loop; }

  CountedLoop counted;
  std::span<Node*> phis;
  std::span<Node*> body;  // In order, without phis, terminators and the poll.
  Node* poll;             // It may be null.
};

// The values that stand for a loop's own in one copy of an iteration.
class IterationCopy {
 public:
  IterationCopy(Graph& graph, const StraightLoop& straight) : graph_{graph}, straight_{straight} {}

  Node* operator[](Node* original) {
    return straight_.loop().contains(original) ? copies_[original->id] : original;
  }
  void set(const Node* original, Node* copy) { copies_[original->id] = copy; }

  // A new node, in no block, on the copies of its inputs.
  Node* copy(const Node& original);
  // Goes on to the next iteration.
  void advance_phis();

 private:
  Graph& graph_;
  const StraightLoop& straight_;
  tsl::robin_map<uint32_t, Node*> copies_;  // By id. A method may have thousands of loops.
};

// --- For all loops that run in batches

// Whether it takes so long that the loop around it gains nothing from unrolling.
bool is_costly(const Node& node);
// How many iterations are worth running at a time, if there is room for that many copies.
int32_t copies_for(const Loop& loop, size_t room);
// The tested value stays on the near side of this while a whole batch fits, unless the kInt
// `is_barred` is not 0.
Node* batch_limit(Emitter& emitter, const CountedLoop& counted, Node* stop, int32_t batch,
                  Node* is_barred);
// Makes the loop's profile that of one which only finishes the last batch.
void expect_leftovers(const CountedLoop& counted, int32_t batch);

// A new loop in front of a straight one. It runs while at least `batch` more tests of the counter
// would pass, and then hands its phis' values to the original. So nothing after the loop changes.
class LeadingLoop {
 public:
  // The emitter is at the preheader's end, and is left in the new body. The loop does not run if
  // the kInt `is_barred` is not 0.
  LeadingLoop(Emitter& emitter, const StraightLoop& straight, int32_t batch, Node* is_barred);

  // Makes this batch the last, unless the test holds.
  void go_on_if(Test test);
  // Ends the body, once `iteration` has copies of the values that the phis take next.
  void finish();

  IterationCopy iteration;
  Node* stop;    // CountedLoop::stop.
  Node* tested;  // CountedLoop::tested, at the start of the body.

 private:
  Emitter& emitter_;
  const StraightLoop& straight_;
  Block* header_;
};

}  // namespace bromo::optimizer
