#include "optimizer/backend/selection/lowering.h"

#include <tsl/robin_map.h>

#include <algorithm>

#include "base/number_hash.h"
#include "target/target_description.h"

namespace bromo::optimizer {
namespace {

bool is_null_check(const Node& node) {
  return node.is(Op::kGuard) && node.condition == Condition::kNotEqual && node.input(1)->is_null();
}

// Whether the node's first memory access is sure to fault if `object` is null.
bool faults_on_null(const Node& node, const Node* object, const FrameState* state) {
  if (node.inputs.empty()) return false;
  const Node* base = node.input(0);
  if (base->is(Op::kAddress) && base->input(1)->is_constant(0) && base->access.offset == 0)
    base = base->input(0);
  if (base != object) return false;
  if (node.is(Op::kLoadClass)) return true;
  if (node.is(Op::kGuard) || node.is(Op::kBranch)) {
    return is_class_test(node.condition) && node.tests_non_null &&
           (node.is(Op::kBranch) || node.state == state);
  }
  if (!node.is(Op::kLoad) && !node.is(Op::kStore)) return false;
  return node.input(1)->is_constant(0) &&
         static_cast<uint32_t>(node.access.offset) < target_description().implicit_null_check_limit;
}

// Whether the node reads memory that no other thread orders, and does nothing else.
bool is_plain_load(const Node& node) {
  return (node.is(Op::kLoad) || node.is(Op::kLoadVector)) &&
         node.access.ordering == Ordering::kPlain;
}

}  // namespace

VectorBits bits_of_lanes(Type type, FunctionRef<int64_t(uint32_t lane)> bits_of) {
  VectorBits words{};
  const uint32_t width = 8 * lane_bytes(type);
  for (uint32_t lane = 0; lane < lane_count(type); ++lane) {
    const uint64_t bits = static_cast<uint64_t>(bits_of(lane)) & (UINT64_MAX >> (64 - width));
    words[lane * width / 64] |= bits << (lane * width % 64);
  }
  return words;
}

class Lowering::StateCache : public tsl::robin_map<const FrameState*, LoweredState*, NumberHash> {};

Lowering::Lowering(Graph& graph)
    : graph_{graph},
      function_{graph.arena},
      nodes_{graph.arena.make_array<NodeInfo>(graph.node_count())},
      blocks_{graph.arena.make_array<lir::Block*>(graph.block_count())},
      constant_indices_(graph.objects.size()) {}

void Lowering::run(FunctionRef<void(Node&)> select) {
  make_blocks();
  StateCache states;
  for (const Block* block : graph_.blocks()) analyze(*block, states);
  for (size_t i = graph_.blocks().size(); i-- > 0;) select_block(*graph_.blocks()[i], select);
  auto& first = function_.blocks.front()->instructions;
  first.insert(first.begin(), on_entry_.begin(), on_entry_.end());
}

void Lowering::make_blocks() {
  for (const Block* block : graph_.blocks()) {
    if (block->predecessors.size() == 1) {
      for (Node* phi : block->phis()) Graph::replace(phi, phi->input(0));
    }
    lir::Block& made = function_.new_block(block->frequency);
    made.origin = block->id;
    made.is_landing_pad = block->is_landing_pad();
    blocks_[block->id] = &made;
  }
  for (const Block* block : graph_.blocks()) {
    lir::Block& made = *block_of(block);
    made.successors.reserve(block->successors.size());
    made.predecessors.reserve(block->predecessors.size());
    for (const Block* successor : block->successors) made.successors.push_back(block_of(successor));
    for (const Block* predecessor : block->predecessors) {
      block_of(predecessor)->phi_index = static_cast<uint32_t>(made.predecessors.size());
      made.predecessors.push_back(block_of(predecessor));
    }
  }
}

void Lowering::analyze(const Block& block, StateCache& states) {
  ++memory_epoch_;
  for (const Node* node : block.nodes()) {
    NodeInfo& info = nodes_[node->id];
    info.memory_epoch = memory_epoch_;
    for (const Node* input : node->inputs) ++nodes_[input->id].uses;
    if (node->has(kPure | kRepeatable)) continue;

    if (node->has(kAccesses)) ++nodes_[node->input(1)->id].index_uses;
    if (node->is(Op::kPhi)) make_phi(*node);
    if (node->has(kHasState)) info.state = lower_state(node->state, states);
    if (is_null_check(*node) || node->is(Op::kFaultGuard)) find_faulting_access(*node);
    const bool only_checks = node->is(Op::kGuard) || node->is(Op::kFaultGuard);
    if (!is_plain_load(*node) && !only_checks && !node->is(Op::kAddress)) ++memory_epoch_;
  }
}

void Lowering::make_phi(const Node& phi) {
  const auto inputs = graph_.arena.make_array<lir::Value>(phi.inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = value_of(phi.input(i));
  block_of(phi.block)->phis.push_back({value_of(&phi), inputs});
}

LoweredState* Lowering::lower_state(const FrameState* frame, StateCache& states) {
  if (frame == nullptr) return nullptr;
  if (const auto found = states.find(frame); found != states.end()) return found->second;

  auto* state = graph_.arena.make<LoweredState>();
  state->frame = frame;
  state->outer = lower_state(frame->caller, states);
  state_values_.clear();
  const auto add = [&](const Node* node) {
    if (node == nullptr || node->has(kFloating)) return;
    ++nodes_[node->id].uses;
    state_values_.push_back(value_of(node));
  };
  for (const Node* slot : frame->slots) add(slot);
  for (const VirtualObjectState& object : frame->virtual_objects) {
    for (const auto& field : object.fields) add(field.value);
  }
  const auto values = graph_.arena.make_array<lir::Value>(state_values_.size());
  std::copy(state_values_.begin(), state_values_.end(), values.begin());
  state->values = values;
  states.emplace(frame, state);
  return state;
}

// Only pure nodes may run before the check has been made.
void Lowering::find_faulting_access(const Node& guard) {
  const Node* next = guard.next;
  while (next->has(kPure) || next->is(Op::kAddress)) next = next->next;
  const bool is_for_any_fault = guard.is(Op::kFaultGuard);
  const bool is_found = is_for_any_fault
                            ? next->has(kAccesses) && next->access.barrier == Barrier::kNone
                            : faults_on_null(*next, guard.input(0), guard.state);
  if (is_found) nodes_[next->id].null_check = &guard;
  // An access that has been optimized away cannot fault.
  nodes_[guard.id].is_implicit = is_found || is_for_any_fault;
}

void Lowering::select_block(const Block& block, FunctionRef<void(Node&)> select) {
  selected_.clear();
  for (Node* node = block.last; node != nullptr && !node->is(Op::kPhi); node = node->previous) {
    const NodeInfo& info = nodes_[node->id];
    const bool is_needed = info.value != lir::Value::kNone || info.null_check != nullptr;
    if (info.is_implicit || (!is_needed && node->is_removable())) continue;
    const auto first = static_cast<ptrdiff_t>(selected_.size());
    select(*node);
    std::reverse(selected_.begin() + first, selected_.end());
  }
  block_of(&block)->instructions.assign(selected_.rbegin(), selected_.rend());
}

lir::ValueInfo Lowering::describe(const Node& node) {
  lir::ValueInfo info{lowered(node.type)};
  if (node.is(Op::kConstant)) {
    info.origin = lir::Origin::kBits;
    info.bits = node.bits;
  } else if (node.is(Op::kClass)) {
    info.origin = lir::Origin::kMetadata;
    info.bits = Link{node.klass}.bits();
  } else if (node.is(Op::kObject)) {
    info.origin = lir::Origin::kConstantTable;
    info.constant_index = constant_index(node);
  } else {
    BROMO_CHECK(node.block != nullptr);
  }
  return info;
}

lir::Value Lowering::value_of(const Node* node) {
  lir::Value& value = nodes_[node->id].value;
  if (value != lir::Value::kNone) return value;
  if (!node->is(Op::kVectorConstant)) return value = function_.new_value(describe(*node));
  const auto lane_of = [&](uint32_t lane) { return node->lanes[lane]; };
  return value = vector_constant(node->type, bits_of_lanes(node->type, lane_of));
}

lir::Value Lowering::vector_constant(Type type, const VectorBits& bits) {
  for (const VectorConstant& other : vector_constants_) {
    if (other.bits == bits && function_[other.value].type == lowered(type)) return other.value;
  }
  lir::ValueInfo info{lowered(type), lir::Origin::kVector};
  info.constant_index = static_cast<uint32_t>(vector_constants_.size());
  return vector_constants_.emplace_back(VectorConstant{bits, function_.new_value(info)}).value;
}

lir::Value Lowering::constant(Type type, int64_t bits) {
  // The graph shares equal constants, but those that it makes now have no place in `nodes_`.
  const Node* node = graph_.constant(type, bits);
  if (node->id < nodes_.size()) return value_of(node);
  const size_t place = node->id - nodes_.size();
  if (place >= late_constants_.size()) late_constants_.resize(place + 1);
  lir::Value& value = late_constants_[place];
  if (value == lir::Value::kNone) value = function_.new_value(describe(*node));
  return value;
}

uint32_t Lowering::constant_index(const Node& object) {
  std::optional<uint32_t>& index = constant_indices_[object.object.index];
  if (!index) {
    index = static_cast<uint32_t>(constants_.size());
    constants_.push_back(graph_.objects[object.object.index]);
  }
  return *index;
}

bool Lowering::can_cover(const Node& user, const Node* node) const {
  return node->block == user.block && nodes_[node->id].uses == 1;
}

bool Lowering::is_only_an_index(const Node* node) const {
  return nodes_[node->id].uses == nodes_[node->id].index_uses;
}

bool Lowering::can_fold_load(const Node& user, const Node* load) const {
  return is_plain_load(*load) && can_cover(user, load) &&
         nodes_[load->id].memory_epoch == nodes_[user.id].memory_epoch;
}

}  // namespace bromo::optimizer
