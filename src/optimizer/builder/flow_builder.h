// An emitter that also makes blocks and edges, and keeps their dominators and frequencies current.
//
// After a terminator or a guard that must fail, control is nowhere. Nodes may still be emitted
// there, and are lost, so its user need only ask before it lets control flow on.
#pragma once

#include "optimizer/ir/emitter.h"

namespace bromo::optimizer {

// A path that has yet to be joined to others: a block without a terminator, and a result or null.
struct Exit {
  Block* block;
  Node* value;
};

// Null for an outcome that is impossible.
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

  // Null is nowhere, in both.
  void continue_in(Block* block) { move_to_end(block != nullptr ? block : nowhere_); }
  Block* leave();

  // Each of these leaves control nowhere.
  Block* terminate(Node* terminator);
  Fork fork(Test test, float probability);
  void deoptimize(DeoptReason deopt_reason, FrameState* state);
  // A successor for a block that `terminate` returned. Only the second also enters and leaves it.
  Block* add_edge(Block* from, float probability);
  Block* add_successor(Block* from, float probability);

  // Goes on where the test holds, and adds the way on which it fails to `others`.
  void divert_unless(Test test, float probability, ArenaVector<Exit>& others);

  // The state is made only if the test can fail.
  void guard(Test test, DeoptReason deopt_reason, FunctionRef<FrameState*()> state);

  // Continues in a new block that all of these jump to.
  void join(std::span<Block* const> blocks);
  // Directly after `join`: the value that is the i-th for its i-th block. Null if any is null, or
  // if their types differ.
  Node* phi(std::span<const Use> values);
  // Continues where the exits meet, if there are any, and returns their result.
  Node* join(std::span<const Exit> exits);
  // `value` where control is now; what `compute` emits, on the ways that were diverted.
  Node* join_with_others(Node* value, std::span<const Exit> others, FunctionRef<Node*()> compute);

 private:
  Block* nowhere_;
};

}  // namespace bromo::optimizer
