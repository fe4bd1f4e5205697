// A method in SSA form: a control-flow graph of blocks, each a list of nodes, all in one arena.
//
// Invariants, which the verifier checks:
// - The graph is reducible. A loop header has two predecessors: the preheader, then the latch.
// - No edge is critical: each successor of a block that has several has no other predecessor.
// - A definition dominates its uses, those in frame states too.
#pragma once

#include <initializer_list>

#include "base/arena.h"
#include "base/function_ref.h"
#include "optimizer/ir/node.h"
#include "threads/handle.h"

namespace bromo::optimizer {

enum BlockId : uint32_t {};
void is_index(BlockId);

struct Loop;

// The nodes of a block. The body of a loop over them may remove or move the current node, and no
// other. Nodes that it inserts next to the current one are not visited.
class NodeRange {
 public:
  class Iterator {
   public:
    explicit Iterator(Node* node) : node_{node}, next_{node == nullptr ? nullptr : node->next} {}
    Node* operator*() const { return node_; }
    void operator++() { *this = Iterator{next_}; }
    bool operator==(const Iterator& other) const { return node_ == other.node_; }

   private:
    Node* node_;
    Node* next_;
  };

  NodeRange(Node* first, Node* end) : first_{first}, end_{end} {}
  Iterator begin() const { return Iterator{first_}; }
  Iterator end() const { return Iterator{end_}; }

 private:
  Node* first_;
  Node* end_;
};

struct Block {
  explicit Block(Arena& arena) : predecessors{arena}, successors{arena} {}

  NodeRange nodes() const { return {first, nullptr}; }
  NodeRange phis() const { return {first, first_after_phis()}; }
  Node* first_after_phis() const;
  Node* terminator() const { return last; }
  size_t predecessor_index(const Block* predecessor) const;

  bool is_landing_pad() const { return first->is(Op::kException); }
  inline bool is_loop_header() const;
  inline uint32_t loop_depth() const;

  // A block dominates itself. Takes time logarithmic in the depth of the dominator tree.
  bool dominates(const Block* other) const;
  void set_dominator(Block* immediate);

  BlockId id{};  // Below Graph::block_count.
  Node* first = nullptr;
  Node* last = nullptr;
  ArenaVector<Block*> predecessors;
  ArenaVector<Block*> successors;
  // The chance that the predecessor comes here, if the predecessor has several successors.
  float probability = 1;
  bool is_unrolled = false;  // Of a loop header: the body is as long as it should be.

  // Graph::analyze sets the rest.
  uint32_t order = 0;    // The position in Graph::blocks.
  float frequency = 1;   // Runs for each run of the entry block.
  Loop* loop = nullptr;  // The innermost loop that contains the block.
  Block* dominator = nullptr;
  Block* far_dominator = nullptr;  // A skew-binary jump up the dominator tree.
  uint32_t dominator_depth = 0;
};

Block* common_dominator(Block* first, Block* second);

struct Loop {
  Block* header() const { return blocks.front(); }
  Block* preheader() const { return header()->predecessors[0]; }
  Block* latch() const { return header()->predecessors[1]; }
  bool contains(const Block* block) const { return block->order - header()->order < blocks.size(); }
  // Whether the value is defined inside the loop.
  bool contains(const Node* node) const { return node->block != nullptr && contains(node->block); }

  std::span<Block*> blocks;  // A stretch of Graph::blocks, with the blocks of inner loops.
  Loop* parent = nullptr;
  uint32_t depth = 1;
  bool is_innermost = true;
};

bool Block::is_loop_header() const { return loop != nullptr && loop->header() == this; }
uint32_t Block::loop_depth() const { return loop == nullptr ? 0 : loop->depth; }

class Graph : Immovable {
 public:
  Graph(Arena& arena, Method* method, int32_t osr_bci = kNotOsr);

  // --- Structure

  Block* entry() const { return entry_; }
  uint32_t node_count() const { return node_count_; }
  uint32_t block_count() const { return block_count_; }

  // A value that no FrameState::mark has yet.
  uint32_t new_mark() { return ++last_mark_; }

  // Must follow any change of edges. Drops unreachable blocks, and finds the order, dominators,
  // loops and frequencies. Earlier `Loop`s are then stale.
  void analyze();
  // In reverse postorder, with the blocks of each loop together.
  std::span<Block*> blocks() const { return blocks_; }
  // The blocks that were made since the last analysis.
  std::span<Block* const> new_blocks() const { return new_blocks_; }
  // A loop comes before those inside it.
  std::span<Loop*> loops() const { return loops_; }

  // --- Floating nodes

  Node* constant(Type type, int64_t bits);  // Truncates `bits` to the type.
  Node* int_constant(int64_t value) { return constant(Type::kInt, value); }
  Node* long_constant(int64_t value) { return constant(Type::kLong, value); }
  Node* null() { return constant(Type::kRef, 0); }
  // A vector or a mask. Truncates each of `lanes` to the lane's width.
  Node* vector_constant(Type type, std::span<const int64_t> lanes);
  Node* class_constant(Class& type);
  Node* thread();
  // Unlike the other floating nodes, objects are new each time.
  Node* add_object(Handle object, Class& type);
  Node* new_virtual_object(Class& type);

  // --- Nodes. A new one is in no block.

  Node* new_node(Op op, Type type, std::span<Node* const> inputs);
  Node* new_node(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return new_node(op, type, std::span{inputs.begin(), inputs.size()});
  }
  Node* new_guard(Test test, DeoptReason deopt_reason, FrameState* state);
  // The fence that follows the stores which initialise final fields.
  Node* new_publication_fence();
  // The copy has inputs of its own, and shares the state.
  Node* clone(const Node& node);
  // The copy has slots and locks of its own, and shares the caller and the virtual objects.
  FrameState* clone(const FrameState& state);
  // The state with `map` applied to each value of all its scopes. Scopes that do not change are
  // shared.
  FrameState* substituted(FrameState& state, FunctionRef<Node*(Node*)> map);
  void add_input(Node* node, Node* input);
  // Gives a kTests node a test with that constant outcome, which `simplify` then folds.
  void settle_test(Node* node, bool holds);

  // The three ways to insert a node return that node.
  static Node* append(Block* block, Node* node);
  static Node* prepend(Block* block, Node* node);
  static Node* insert_before(Node* position, Node* node);

  // Takes the node out of its block. It may be inserted again.
  static void remove(Node* node);
  // Removes `node`, and makes all its uses see `value`.
  static void replace(Node* node, Node* value);

  // --- Blocks and edges

  Block* new_block();
  // The caller adds the inputs of `to`'s phis.
  static void add_edge(Block* from, Block* to);
  // Also drops the edge's inputs from `to`'s phis.
  static void remove_edge(Block* from, Block* to);
  // Ends `from` with a jump.
  void jump(Block* from, Block* to);
  // Replaces the terminator by a jump to one of its successors, and removes the other edges.
  void keep_only_successor(Block* block, Block* successor);
  // Moves `node`, all that follows it and the successors to a new block, which it returns. The old
  // block is left without a terminator.
  Block* split_before(Node* node);

  Arena& arena;
  Method* const method;
  const int32_t osr_bci;
  const NodeOrigin* origin = nullptr;  // What new nodes get as Node::origin.

  // --- For code::Blueprint

  ArenaVector<Handle> objects;
  ArenaVector<Dependency> dependencies;
  ArenaVector<Link<Class>> classes;

 private:
  Node* intern(Op op, Type type, int64_t bits);

  uint32_t node_count_ = 0;
  uint32_t block_count_ = 0;
  uint32_t last_mark_ = 0;
  ArenaVector<Block*> new_blocks_{arena};
  Block* entry_;
  std::span<Block*> blocks_;
  std::span<Loop*> loops_;
  std::span<Node*> interned_;  // An open hash table of the floating nodes.
  uint32_t interned_count_ = 0;
  ArenaVector<Node*> vector_constants_{arena};
};

// A value for each node or block, also for those made later.
template <typename Key, typename T>
class IdMap {
 public:
  explicit IdMap(const Graph& graph, T initial = T{})
      : values_(std::is_same_v<Key, Node> ? graph.node_count() : graph.block_count(), Cell{initial},
                graph.arena),
        initial_{initial} {}

  // The reference is valid until a key newer than all others is looked up.
  T& operator[](const Key* key) {
    if (key->id >= values_.size()) [[unlikely]]
      values_.resize(key->id * 2 + 1, Cell{initial_});
    return values_[key->id].value;
  }

 private:
  struct Cell {
    T value;
  };

  ArenaVector<Cell> values_;
  T initial_;
};

template <typename T>
using NodeMap = IdMap<Node, T>;
template <typename T>
using BlockMap = IdMap<Block, T>;

}  // namespace bromo::optimizer
