// Drives instruction selection: makes the low-level blocks, values and states, and says which nodes
// may be folded into their users.
//
// Nodes are selected last to first. So by the time that a node is reached, it is known whether any
// user has asked for its value, and one that all its users have folded gets no instruction.
#pragma once

#include <optional>
#include <vector>

#include "base/function_ref.h"
#include "optimizer/backend/lir/lir.h"
#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

struct LoweredState : lir::StateValues {
  static constexpr uint32_t kNoScope = ~uint32_t{0};

  const FrameState* frame = nullptr;
  uint32_t scope = kNoScope;  // For the site table.
};

// The bytes of a constant vector, and then zeros.
using VectorBits = std::array<uint64_t, kMaxVectorBytes / sizeof(uint64_t)>;
VectorBits bits_of_lanes(Type type, FunctionRef<int64_t(uint32_t lane)> bits_of);

class Lowering : Immovable {
 public:
  explicit Lowering(Graph& graph);

  // Calls `select` for each node that needs code, which appends its instructions in order.
  void run(FunctionRef<void(Node&)> select);

  lir::Function& function() { return function_; }
  Graph& graph() const { return graph_; }

  void append(lir::Instruction& instruction) { selected_.push_back(&instruction); }
  // Before everything else in the function.
  void define_on_entry(lir::Instruction& instruction) { on_entry_.push_back(&instruction); }

  // Asks for the node's value, so it will be computed.
  lir::Value value_of(const Node* node);
  // After `run`, of a node whose value has been asked for.
  lir::Value known_value(const Node* node) const { return nodes_[node->id].value; }
  lir::Value temporary(lir::Type type) { return function_.new_value({type}); }
  lir::Value constant(Type type, int64_t bits);
  lir::Value vector_constant(Type type, const VectorBits& bits);
  const VectorBits& bits_of(const lir::ValueInfo& vector) const {
    return vector_constants_[vector.constant_index].bits;
  }
  lir::Block* block_of(const Block* block) const { return blocks_[block->id]; }
  LoweredState* state_of(const Node& node) const { return nodes_[node.id].state; }

  // The index of a kObject in the code's constant table.
  uint32_t constant_index(const Node& object);
  std::vector<Handle> take_constants() { return std::move(constants_); }

  // Whether `user`, which is being selected, is all that needs the pure `node`, in the same block.
  bool can_cover(const Node& user, const Node* node) const;
  // Whether every use of `node` is as the index of an access.
  bool is_only_an_index(const Node* node) const;
  // Whether `load` is a plain load that the instruction for `user` may do itself. It says nothing
  // of barriers, and leaves `null_check_of(load)` to the caller.
  bool can_fold_load(const Node& user, const Node* load) const;
  // The guard that got no instruction because this node faults on null instead.
  const Node* null_check_of(const Node* node) const { return nodes_[node->id].null_check; }
  // The user's instruction has taken over the node's null check.
  void take_null_check(const Node* node) { nodes_[node->id].null_check = nullptr; }

 private:
  struct NodeInfo {
    lir::Value value = lir::Value::kNone;
    uint32_t uses = 0;
    uint32_t index_uses = 0;
    uint32_t memory_epoch = 0;  // Equal for two nodes if nothing between them writes.
    const Node* null_check = nullptr;
    LoweredState* state = nullptr;
    bool is_implicit = false;  // A guard that is some node's `null_check`.
  };

  struct VectorConstant {
    VectorBits bits;
    lir::Value value;
  };

  class StateCache;

  void make_blocks();
  void analyze(const Block& block, StateCache& states);
  void make_phi(const Node& phi);
  LoweredState* lower_state(const FrameState* frame, StateCache& states);
  void find_faulting_access(const Node& guard);
  void select_block(const Block& block, FunctionRef<void(Node&)> select);
  lir::ValueInfo describe(const Node& node);

  Graph& graph_;
  lir::Function function_;
  std::span<NodeInfo> nodes_;
  std::span<lir::Block*> blocks_;
  std::vector<std::optional<uint32_t>> constant_indices_;  // By index in Graph::objects.
  std::vector<Handle> constants_;
  std::vector<lir::Instruction*> selected_;
  std::vector<lir::Instruction*> on_entry_;
  std::vector<lir::Value> state_values_;
  std::vector<lir::Value> late_constants_;
  std::vector<VectorConstant> vector_constants_;
  uint32_t memory_epoch_ = 0;
};

constexpr lir::Type lowered(Type type) {
  switch (type) {
    case Type::kLong: return lir::Type::kInt64;
    case Type::kFloat: return lir::Type::kFloat;
    case Type::kDouble: return lir::Type::kDouble;
    case Type::kRef: return lir::Type::kReference;
    default: return has_lanes(type) ? lir::vector_type(vector_bytes(type)) : lir::Type::kInt32;
  }
}

}  // namespace bromo::optimizer
