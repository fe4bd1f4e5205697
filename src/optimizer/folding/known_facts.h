// What the guards and branches that dominate a point have proved about values.
#pragma once

#include <optional>

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

// Whether an access is known to suit its object's class, or has to be shown to.
enum class Typing : bool { kByFacts, kVerified };

// Is filled during a walk forwards, so a question about a block is answered for the point that the
// walk has reached in that block: for a finished block, its end. Dominators must be current.
class KnownFacts {
 public:
  explicit KnownFacts(Graph& graph) : graph_{graph}, records_{graph}, checked_lengths_{graph} {}

  // `test` holds from here on, in all that `block` dominates.
  void learn(Test test, Block* block);
  void learn(Node* value, const Facts& facts, Block* block);
  // Learns what the branch or switch that leads to `block` has proved, if the block has one
  // predecessor.
  void learn_from_edge(Block* block);
  // Learns from every edge and guard of the graph.
  void learn_all();

  Facts facts_at(Node* value, const Block* block);
  // The outcome of `test`, if it is certain.
  std::optional<bool> decide(Test test, const Block* block);

  // Whether `node`, whose inputs are available in `block`, cannot fault or read the wrong object if
  // it runs there. Whether it would read the same value is another matter: see Node::effects.
  bool is_safe_at(const Node& node, const Block* block, Typing typing);

 private:
  // What is known of one value in all that `block` dominates.
  struct Record {
    Record* older;
    Block* block;
    Facts facts;
    // A test that holds with the value as its left operand, unless `other` is null.
    Condition condition;
    Node* other;
  };
  // A load of an array's length that a test has involved.
  struct CheckedLength {
    CheckedLength* older;
    Block* block;  // The test holds in all that this block dominates.
    Node* length;
  };

  Node* checked_length_of(Node* array, const Block* block);
  void record(Test test, Block* block);
  Facts recorded_facts(Node* value, const Block* block);
  Facts facts_at(Node* value, const Block* block, int depth);
  std::optional<bool> decide_class_test(Test test, const Block* block);
  std::optional<bool> decide_identity(Test test, const Block* block);
  std::optional<bool> decide_order(Test test, const Block* block);
  std::optional<bool> decide_by_same_test(Test test, const Block* block);
  bool is_index_by_construction(Node* index, Node* length, const Block* block);

  // Visits the records that hold in `block`, newest first, until `visit` returns true.
  template <typename Visit>
  void find_record(Node* value, const Block* block, Visit visit);

  Graph& graph_;
  NodeMap<Record*> records_;
  NodeMap<CheckedLength*> checked_lengths_;  // By array.
};

}  // namespace bromo::optimizer
