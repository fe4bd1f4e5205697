// An emitter that also makes blocks and edges, and keeps their dominators and frequencies current.
//
// After a terminator or a guard that must fail, control is nowhere. Nodes may still be emitted
// there, and are lost. So the builder's user need only ask `is_live` before it lets control flow
// on.
#pragma once

#include "optimizer/folding/emitter.h"

namespace bromo::optimizer {

// A path that has yet to be joined to others: a block without a terminator, and a result or null.
struct Exit {
  Block* block;
  Node* value;
};

// The two ways on from a test. A block is null if its outcome is impossible.
struct Fork {
  Block* if_true;
  Block* if_false;
};

class FlowBuilder : public Emitter {
 public:
  FlowBuilder(Graph& graph, ConstantReader* constants);

  bool is_live() const { return block() != nowhere_; }
  // How often control is here, for each time that it enters the graph.
  float frequency() const { return block()->frequency; }

  // For `continue_in` and from `leave`, a null block is nowhere.
  void continue_in(Block* block) { move_to_end(block != nullptr ? block : nowhere_); }
  Block* leave();

  // `terminate`, `fork` and `deoptimize` leave control nowhere.
  Block* terminate(Node* terminator);
  Fork fork(Test test, float probability);
  void deoptimize(DeoptReason reason, FrameState* state);
  // Makes a successor for a block that `terminate` returned.
  Block* add_edge(Block* from, float probability);
  // Like `add_edge`, but also enters and leaves the successor, which so learns what the edge
  // proves.
  Block* add_successor(Block* from, float probability);

  // Goes on where the test holds, and adds the way on which it fails to `others`.
  void divert_unless(Test test, float probability, ArenaVector<Exit>& others);

  // The state is made only if the test can fail.
  void guard(Test test, DeoptReason reason, FunctionRef<FrameState*()> state);

  // Continues in a new block that all of `blocks` jump to.
  void join(std::span<Block* const> blocks);
  // Directly after `join`: the value that is `values[i]` on the way from its i-th block. Null if
  // any value is null, or if their types differ.
  Node* phi(std::span<const Use> values);
  // Continues where the exits meet, if there are any, and returns their result.
  Node* join(std::span<const Exit> exits);
  // Joins the diverted ways to the present one. The result is `value` on the present way, and what
  // `compute` emits on the others.
  Node* join_with_others(Node* value, std::span<const Exit> others, FunctionRef<Node*()> compute);

 private:
  Block* nowhere_;
};

}  // namespace bromo::optimizer
