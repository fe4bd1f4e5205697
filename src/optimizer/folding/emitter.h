// Adds nodes to a graph in their simplest form: folded, numbered by value, and without the loads
// and checks that earlier ones have made needless. The graph builder and the passes share it.
//
// The emitter's user goes forwards: it enters a block after all the block's predecessors but a
// latch, and once the block's dominator is set.
#pragma once

#include "optimizer/folding/available_loads.h"
#include "optimizer/folding/known_facts.h"

namespace bromo::optimizer {

// Reads the heap for an emitter. Only the graph builder, whose thread is running, has one.
class ConstantReader {
 public:
  // What `load`, whose base is a kObject or kClass, will always read; else null.
  virtual Node* read_constant(const Node& load) = 0;

 protected:
  ~ConstantReader() = default;
};

class Emitter {
 public:
  explicit Emitter(Graph& graph, ConstantReader* constants = nullptr);

  // --- Position

  // Starts on a block with what its predecessors knew. New nodes go to its end.
  void enter(Block* block);
  // Forgets what memory holds at `written`. A loop header needs this, after `enter`, for all that
  // the loop may write.
  void forget(Location written);
  void forget_writes_of(const Loop& loop);
  void move_to_end(Block* block) {
    block_ = block;
    position_ = nullptr;
  }
  void move_before(Node* node) {
    block_ = node->block;
    position_ = node;
  }
  Block* block() const { return block_; }

  // --- Nodes

  // An equivalent of `node`, which is not a guard or terminator. The result is another value,
  // perhaps just made, or `node` itself, which is then taken to stand at the present position.
  Node* simplify(Node* node);
  // Inserts the new `node`, unless it simplifies to another.
  Node* emit(Node* node);
  Node* insert(Node* node) {
    return position_ == nullptr ? Graph::append(block_, node)
                                : Graph::insert_before(position_, node);
  }

  Node* unary(Op op, Type type, Node* value) { return emit(graph.new_node(op, type, {value})); }
  Node* binary(Op op, Node* left, Node* right) {
    return emit(graph.new_node(op, left->type, {left, right}));
  }
  Node* binary_constant(Op op, Node* left, int64_t right);
  // A kInt as a variable of that kind would hold it. Other values are unchanged.
  Node* narrow(ValueKind kind, Node* value);
  Node* convert(Type type, Node* value) {
    return value->type == type ? value : unary(Op::kConvert, type, value);
  }
  Node* select(Test test, Node* if_true, Node* if_false);
  Node* boolean(Test test) { return select(test, graph.int_constant(1), graph.int_constant(0)); }

  // A null `index` is 0. `facts` hold of whatever the load reads.
  Node* load(const Access& access, Node* base, Node* index = nullptr, const Facts& facts = {});
  void store(const Access& access, Node* base, Node* index, Node* value);
  Node* address(const Access& access, Node* base, Node* index);
  Node* length_of(Node* array) {
    return load(Access::of_length(), array, nullptr, Facts::range(0, INT32_MAX));
  }
  Node* class_of(Node* object) { return unary(Op::kLoadClass, Type::kInt, object); }

  // --- Tests

  // An equivalent test, on the values that really decide it.
  Test canonical(Test test);
  // The outcome of a canonical test, if it is certain here.
  std::optional<bool> decide(Test test);
  // Gives a kTests node a canonical test.
  void set_test(Node* node, Test test);
  void learn(Test test) { known.learn(test, block_); }
  Facts facts_of(Node* value) { return known.facts_at(value, block_); }
  // What holds of the value that is `values[i]` when control comes from the i-th predecessor.
  Facts merged_facts(std::span<const Use> values, std::span<Block* const> predecessors);

  Graph& graph;
  KnownFacts known;

 private:
  struct NumberedValue {
    NumberedValue* next;
    Node* node;
  };

  Node* simplify_value(Node* node);
  Node* simplify_load(Node* node);
  void note_store(Node* node);
  Node* number_value(Node* node);
  NumberedValue*& bucket_of(const Node& node);
  void add_buckets();
  Node* new_access(Op op, Type type, const Access& access, std::initializer_list<Node*> inputs);

  ConstantReader* constants_;
  Block* block_ = nullptr;
  Node* position_ = nullptr;
  BlockMap<AvailableLoads> memory_;
  std::span<NumberedValue*>
      values_;  // The table for value numbering: a power of two of buckets, each newest first.
  size_t value_count_ = 0;
};

// How code finds the mirror of a class, and the class of a mirror.
inline constexpr Access kMirrorOfClass =
    Access::at(Location::kImmutable, offsetof(Class, mirror), ValueKind::kReference);
inline constexpr Access kClassOfMirror =
    Access::at(Location::kImmutable, kMirrorClassOffset, ValueKind::kInt);

}  // namespace bromo::optimizer
