#include "optimizer/ir/verifier.h"

#include <algorithm>

#include "optimizer/ir/printer.h"

namespace bromo::optimizer {
namespace {

// An error message, or null.
using Fault = const char*;

bool has_input_types(const Node& node, std::initializer_list<Type> types) {
  return std::equal(node.inputs.begin(), node.inputs.end(), types.begin(), types.end(),
                    [](const Use& input, Type type) { return input->type == type; });
}

bool has_right_vector_access(const Node& node) {
  const bool stores = node.type == Type::kVoid;
  const bool has_indices = node.is(Op::kGather) || node.is(Op::kScatter);
  const Type vector = stores ? node.input(2)->type : node.type;
  const size_t count = 2 + size_t{stores} + size_t{has_indices};
  return is_vector(vector) && is_integral(node.input(1)->type) &&
         (!has_indices ||
          node.input(count - 1)->type == vector_of(ValueKind::kInt, lane_count(vector))) &&
         (node.inputs.size() == count || node.input(count)->type == mask_for(vector));
}

bool has_right_lanes(const Node& node) {
  const Type type = node.type;
  const Type first = node.input(0)->type;
  switch (node.op) {
    case Op::kBroadcast: return is_vector(type) && first == lane_type(type);
    case Op::kExtractLane: return type == lane_type(first) && node.lane < lane_count(first);
    case Op::kReduce: return is_vector(first) && type == lane_type(first);
    case Op::kBitCast: return is_vector(type) && is_vector(first);
    case Op::kMultiplyAddPairs:
    case Op::kSumOfDifferences:
      return has_input_types(node, {first, first}) && vector_bytes(type) == vector_bytes(first);
    case Op::kPermute: return first == integer_vector_for(type) && node.inputs.back()->type == type;
    case Op::kCompareLanes: return has_input_types(node, {first, first}) && type == mask_for(first);
    case Op::kBlend: return has_input_types(node, {mask_for(type), type, type});
    case Op::kCompressLanes:
    case Op::kExpandLanes: return has_input_types(node, {type, mask_for(type)});
    case Op::kMaskToBits: return is_mask(first) && type == Type::kLong;
    case Op::kBitsToMask: return is_mask(type) && first == Type::kLong;
    case Op::kFirstLanes: return is_mask(type) && first == Type::kInt;
    case Op::kUnboxVector: return first == Type::kRef;
    default:
      if (node.inputs.size() == 1)
        return is_mask(type) == is_mask(first) && lane_count(type) == lane_count(first);
      return (is_shift_or_rotation(node.op) && has_input_types(node, {type, Type::kInt})) ||
             std::ranges::all_of(node.inputs,
                                 [&](const Use& input) { return input->type == type; });
  }
}

bool has_right_types(const Node& node) {
  const Type type = node.type;
  if (node.is_vector_access()) return has_right_vector_access(node);
  if (node.works_on_lanes() && !node.is(Op::kParameter)) return has_right_lanes(node);
  if (node.has(kTests)) {
    const Type left = node.input(0)->type;
    const Type right = is_class_test(node.condition) ? Type::kInt : left;
    return node.is(Op::kSelect) ? has_input_types(node, {left, right, type, type})
                                : has_input_types(node, {left, right});
  }
  if (node.has(kAccesses)) {
    const Type accessed = type_of(node.access.kind);
    return is_integral(node.input(1)->type) && (!node.is(Op::kLoad) || type == accessed) &&
           (node.inputs.size() == 2 || node.inputs.back()->type == accessed);
  }
  if (is_shift_or_rotation(node.op)) return has_input_types(node, {type, Type::kInt});
  if (is_binary_arithmetic(node.op)) return has_input_types(node, {type, type});
  switch (node.op) {
    case Op::kPhi:
      return std::all_of(node.inputs.begin(), node.inputs.end(),
                         [&](const Use& input) { return input->type == type; });
    case Op::kLoadClass:
    case Op::kMonitorEnter:
    case Op::kMonitorExit:
    case Op::kThrow: return has_input_types(node, {Type::kRef});
    case Op::kNarrow:
    case Op::kZeroExtend:
    case Op::kSwitch: return has_input_types(node, {Type::kInt});
    case Op::kConvert:
    case Op::kBitCast: return node.inputs.size() == 1 && node.input(0)->type != type;
    case Op::kNew: return node.input(0)->is(Op::kClass);
    case Op::kNewArray: return has_input_types(node, {Type::kInt, Type::kInt});
    default: return true;
  }
}

bool has_right_successor_count(const Block& block) {
  const size_t count = block.successors.size();
  switch (block.terminator()->op) {
    case Op::kJump: return count == 1;
    case Op::kBranch:
    case Op::kTry: return count == 2;
    case Op::kSwitch: return count >= 1;
    default: return count == 0;
  }
}

class Verifier {
 public:
  explicit Verifier(const Graph& graph) : graph_{graph}, is_defined_{graph} {}

  std::string find_violation() {
    for (const Block* block : graph_.blocks()) {
      if (const Fault fault = check_edges(*block)) return format("b{}: {}", raw(block->id), fault);
      for (const Node* node : block->nodes()) {
        if (const Fault fault = check_node(*block, *node)) {
          return format("b{}: {}: {}", raw(block->id), to_text(*node), fault);
        }
        is_defined_[node] = true;
      }
    }
    return {};
  }

 private:
  bool is_in_graph(const Block* block) const {
    return block != nullptr && block->order < graph_.blocks().size() &&
           graph_.blocks()[block->order] == block;
  }

  Fault check_edges(const Block& block) const {
    if (block.last == nullptr || !block.last->has(kTerminator)) return "no terminator";
    if (!has_right_successor_count(block)) return "wrong number of successors";
    for (const Block* successor : block.successors) {
      const auto& back = successor->predecessors;
      if (std::count(back.begin(), back.end(), &block) != 1) return "an edge is one-sided";
      if (block.successors.size() > 1 && back.size() > 1) return "a critical edge";
      if (successor->order <= block.order &&
          !(successor->is_loop_header() && back[1] == &block && successor->dominates(&block))) {
        return "a retreating edge that is not a latch's";
      }
    }
    for (const Block* predecessor : block.predecessors) {
      if (!is_in_graph(predecessor)) return "a dead predecessor";
    }
    return nullptr;
  }

  bool reaches(const Node* value, const Block* block) const {
    return value->has(kFloating) || (is_in_graph(value->block) && value->block->dominates(block));
  }

  bool is_available(const Node* value, const Block& block) {
    return value->type != Type::kVoid && reaches(value, &block) &&
           (value->has(kFloating) || is_defined_[value]);
  }

  static Fault check_position(const Block& block, const Node& node) {
    if (node.block != &block || node.replacement != nullptr) return "not linked to its block";
    if (node.has(kTerminator) && &node != block.last) return "a terminator inside a block";
    const Node* previous = node.previous;
    switch (node.op) {
      case Op::kPhi:
        return previous == nullptr || previous->is(Op::kPhi) ? nullptr : "a phi after another node";
      case Op::kParameter:
        return block.predecessors.empty() && (previous == nullptr || previous->is(Op::kParameter))
                   ? nullptr
                   : "a late parameter";
      case Op::kTry:
        return previous != nullptr && (previous->is(Op::kCall) || previous->is(Op::kCallRuntime)) &&
                       block.successors[1]->is_landing_pad()
                   ? nullptr
                   : "a try without its call or pad";
      default: return nullptr;
    }
  }

  Fault check_state(const Block& block, const FrameState& state) {
    Fault fault = nullptr;
    state.for_each_value([&](const Use& value) {
      if (!is_available(value, block)) fault = "a value of its state does not dominate it";
      if (value->is(Op::kVirtualObject) &&
          std::none_of(state.virtual_objects.begin(), state.virtual_objects.end(),
                       [&](const VirtualObjectState& other) { return other.object == value; })) {
        fault = "a virtual object without a state";
      }
    });
    return fault;
  }

  Fault check_node(const Block& block, const Node& node) {
    if (const Fault fault = check_position(block, node)) return fault;
    if (node.is(Op::kPhi) && node.inputs.size() != block.predecessors.size()) {
      return "not one input for each predecessor";
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Node* input = node.input(i);
      if (input == nullptr || input->is(Op::kVirtualObject)) return "an input is missing";
      if (!(node.is(Op::kPhi) ? reaches(input, block.predecessors[i])
                              : is_available(input, block))) {
        return "an input does not dominate it";
      }
    }
    if (!has_right_types(node)) return "wrong types";
    if (node.has(kHasState) != (node.state != nullptr)) return "a state is missing, or has no use";
    return node.state == nullptr ? nullptr : check_state(block, *node.state);
  }

  const Graph& graph_;
  NodeMap<bool> is_defined_;
};

}  // namespace

std::string find_violation(const Graph& graph) { return Verifier{graph}.find_violation(); }

}  // namespace bromo::optimizer
