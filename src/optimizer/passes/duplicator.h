// Copies blocks, and then restores SSA form for all the values that have gained definitions.
//
// A copied node keeps the inputs of its original. `finish` gives each use, in the copies and
// everywhere else, the definition that reaches it (Braun and others, CC 2013).
#pragma once

#include <optional>

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

class Duplicator : Immovable {
 public:
  explicit Duplicator(Graph& graph);

  // Gives `predecessor` a copy of the merge to itself. If it is known which successor control takes
  // from there, the copy has only that one. No successor is a loop header.
  void copy_for(Block* merge, Block* predecessor, std::optional<size_t> successor);

  // Copies a region that is entered only at its first block, and left only by branches. Returns the
  // copies in order. The first lists the same outside predecessors; the caller makes that true.
  std::span<Block*> copy_region(std::span<Block* const> region);

  // Runs a copy of the loop's body, without its poll unless that is kept, just before the loop.
  // Returns the copies of its blocks, in order.
  std::span<Block*> peel(const Loop& loop, bool keeps_poll = false);
  // A new block, with copies of the header's phis and nothing else.
  Block* copy_phis(const Block& header);
  Block* new_block() { return blocks_.emplace_back(graph_.new_block()); }
  // Splits a block in a way that `finish` knows of. Returns the second half.
  Block* split_before(Node* node);

  // Whether anything was copied. If so, the graph is analysed, and has phis for `simplify` to
  // remove.
  bool finish();

 private:
  // What a copied value is at the end of a block.
  struct Definition {
    const Block* block;
    Node* value;
  };
  struct Variable;

  Block* clone(const Block& block, NodeRange nodes);
  Block* clone(const Block& block) { return clone(block, block.nodes()); }
  void copy_exit(Block* copy, const Block* original, size_t successor);
  void repair(Block* block);
  Node* reaching(Node* value, Block* block);

  Graph& graph_;
  ArenaVector<Block*> blocks_;  // Old and new.
  NodeMap<Variable*> variable_of_;
  ArenaVector<Node*> open_phis_;
  BlockMap<Block*> copy_of_;
  bool has_copied_ = false;
};

// Of its nodes, as a measure of what copying it costs.
size_t size_of(std::span<Block* const> blocks);

}  // namespace bromo::optimizer
