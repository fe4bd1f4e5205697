// The one way to copy blocks and loops. It restores SSA form for all the values that gain
// definitions.
//
// A copied node keeps the inputs of its original. `finish` gives each use, in the copies and
// everywhere else, the definition that reaches it (Braun and others, CC 2013).
#pragma once

#include <optional>

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

class Duplicator : Immovable {
 public:
  // Copies of a loop's body that run one after the other.
  struct Iterations {
    ArenaVector<std::span<Block*>> copies;  // Each lists its blocks in the order of the loop's.
    Block* end;                             // The last copy's latch. Its jump has no successor yet.
  };
  enum class LastPoll : bool { kDrop, kKeep };

  explicit Duplicator(Graph& graph);

  // Gives `predecessor` its own copy of the merge, and returns that. If it is known which successor
  // control takes from there, the copy has only that successor. No successor may be a loop header.
  Block* copy_for(Block* merge, Block* predecessor, std::optional<size_t> successor);
  // Copies a region that is entered only at its first block, and left only by branches. Returns the
  // copies in order. The first copy lists the original's outside predecessors, and the caller has
  // to make those lead to it.
  std::span<Block*> copy_region(std::span<Block* const> region);
  // Chains `count` iterations of the loop to `from`, whose jump has no successor yet. The first
  // starts with the values that the loop is entered with. No copy but the last may have a poll.
  Iterations copy_iterations(const Loop& loop, Block* from, int64_t count, LastPoll last_poll);
  // Runs the first `count` iterations, without their polls, in copies before the loop.
  void peel(const Loop& loop, int64_t count);

  // Repairs the uses and analyses the graph, which is left with trivial phis for `simplify`.
  void finish();

 private:
  // What a copied value is at the end of a block.
  struct Definition {
    const Block* block;
    Node* value;
  };
  struct Variable;

  Block* clone(const Block& block);
  void copy_exit(Block* copy, const Block* original, size_t successor);
  void repair(Block* block);
  Node* reaching_definition(Node* value, Block* block);

  Graph& graph_;
  NodeMap<Variable*> variable_of_;
  ArenaVector<Node*> open_phis_;
  BlockMap<Block*> copy_of_;
};

// Takes a copy's runs out of the merge's profile, as the merge now goes the settled way less often.
void discount_copy(Block* merge, size_t successor, float frequency);

// How many nodes the blocks have besides their phis: a measure of what copying them costs.
size_t size_of(std::span<Block* const> blocks);

}  // namespace bromo::optimizer
