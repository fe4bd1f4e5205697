// The shape of a loop that may run in vectors: its inductions, reductions, accesses and exits.
#pragma once

#include "optimizer/passes/loops/counted_loop.h"

namespace bromo::optimizer {

// A phi whose next value combines it with terms, in an order that does not matter.
struct Reduction {
  Node* phi;
  Op op;
};

// One step of a reduction: `rest op term`, where only `rest` depends on the phi.
struct ReductionLink {
  Op op;
  Node* rest;
  Node* term;
  bool is_subtracted = false;
};

class LoopBody : Immovable {
 public:
  // `positions` is scratch space that all loops of a graph share.
  LoopBody(Arena& arena, const CountedLoop& counted, NodeMap<uint32_t>& positions);

  // False if the loop has a node, a phi or an exit that vectors cannot stand for.
  bool analyze();

  // In program order, from 0 to below `size`. Only for nodes of the loop.
  uint32_t position(const Node* node) const { return positions_[node]; }
  uint32_t size() const { return static_cast<uint32_t>(notes_.size()); }
  bool always_runs(const Block* block) const { return block->dominates(loop.latch()); }
  bool is_induction(const Node* node) const { return is_linear(loop, node); }
  // The widest element or floating-point value that `value` is computed from, in bytes.
  uint32_t source_bytes(const Node* value) const;
  // The test that holds where a guard or a branch of `effects` leaves the loop.
  Test exit_test(const Node& exit) const;
  std::optional<ReductionLink> link_of(Node* node) const;
  // The phi whose next value is `value`, or is converted to `value`, as for a `long` counter.
  Node* phi_that_takes(const Node* value) const;

  const CountedLoop counted;
  const Loop& loop;
  ArenaVector<Node*> inductions;
  ArenaVector<Reduction> reductions;
  // Loads, stores, and the guards and branches that leave the loop early, in program order.
  ArenaVector<Node*> effects;
  Node* poll = nullptr;
  bool has_exits = false;
  bool has_stores = false;
  bool may_fault = false;
  // How many nodes an iteration runs on average.
  float cost = 0;

 private:
  struct Note {
    uint32_t source_bytes;
    bool accumulates;  // The value depends on a reduction's phi.
  };

  void add_note(const Node* node);
  bool add_node(Node* node);
  bool add_exit(Node* exit);
  bool add_reduction(Node* phi);
  bool accumulates(const Node* value) const;
  std::optional<ReductionLink> extremum_link_of(const Node* phi) const;

  NodeMap<uint32_t>& positions_;
  ArenaVector<Note> notes_;
};

// Of a scalar number.
inline uint32_t bytes_of(Type type) { return is_wide(type) ? 8 : 4; }

}  // namespace bromo::optimizer
