// A line is `%name = op type attributes operands -> successors [frame state]`.
#include "optimizer/ir/printer.h"

#include <bit>

namespace bromo::optimizer {
namespace {

std::string_view simple_name(const Class& type) {
  const std::string_view text = type.name->text();
  return type.is_array() ? text : text.substr(text.rfind('/') + 1);
}

std::string method_name(const Method& method) {
  return format("{}.{}", simple_name(*method.holder), method.name->text());
}

std::string constant_text(const Node& node) {
  switch (node.type) {
    case Type::kLong: return format("{}L", node.bits);
    case Type::kFloat: return format("{}F", std::bit_cast<float>(static_cast<int32_t>(node.bits)));
    case Type::kDouble: return format("{}D", std::bit_cast<double>(node.bits));
    case Type::kRef: return "null";
    default: return format("{}", node.bits);
  }
}

// As in `intx4(0|1|2|3)`, or `intx4(7)` if all lanes are alike. Floating lanes show their bits.
std::string lanes_text(const Node& node) {
  std::string text;
  for (const int64_t lane : node.is_splat() ? node.lanes.first(1) : node.lanes)
    text += format("{}{}", text.empty() ? "" : "|", lane);
  return format("{}({})", name(node.type), text);
}

std::string field_name(const Field& field) {
  return format("{}.{}", simple_name(*field.holder), field.name->text());
}

std::string access_text(const Node& node) {
  const Access& access = node.access;
  const auto is_like = [&](const Access& usual) {
    return access.location == usual.location && access.offset == usual.offset &&
           access.scale == usual.scale;
  };
  std::string text;
  if (const Field* field = field_of(access.location)) {
    text = field_name(*field);
  } else if (node.is_array_length()) {
    text = "length";
  } else if (is_like(Access::of_element(access.kind))) {
    text = format("{}[]", keyword(access.kind));
  } else {
    text = format("{}:{}*{}{:+}", name(access.location), keyword(access.kind), 1 << access.scale,
                  access.offset);
  }
  if (access.ordering == Ordering::kAcquireRelease) text += " ordered";
  if (access.ordering == Ordering::kVolatile) text += " volatile";
  if (access.barrier != Access::barrier_for(access.kind))
    text += format(" {}", name(access.barrier));
  return text;
}

const char* dispatch_text(Dispatch dispatch) {
  if (dispatch == Dispatch::kDirect) return "";
  return dispatch == Dispatch::kVirtual ? " virtual" : " interface";
}

std::string attribute_text(const Node& node) {
  if (node.has(kTests) || node.is(Op::kCompareLanes)) return name(node.condition);
  if (node.has(kAccesses)) return access_text(node);
  switch (node.op) {
    case Op::kParameter: return format("#{}", node.slot);
    case Op::kRound: return format("#{}", raw(node.rounding));
    case Op::kFence: return format("#{}", raw(node.ordering));
    case Op::kCompare: return format("#{}", node.unordered_result);
    case Op::kExtractLane: return format("#{}", node.lane);
    case Op::kReduce: return name(node.reduction);
    case Op::kNarrow: return keyword(node.narrow_kind);
    case Op::kBox: return field_name(*node.box.field);
    case Op::kBoxVector:
    case Op::kUnboxVector: return field_name(*node.payload);
    case Op::kCallRuntime:
    case Op::kCallLeaf: return node.function->name;
    case Op::kCall: return method_name(*node.call.method) + dispatch_text(node.call.dispatch);
    default: return {};
  }
}

class Printer {
 public:
  explicit Printer(const PrintedNames& names) : names_{names} {}

  std::string text(const Graph& graph) const {
    std::string result;
    for (const Block* block : graph.blocks()) {
      result += label(block) + ":" + (names_.is_detailed ? comment(*block) : "") + "\n";
      for (const Node* node : block->nodes()) result += "  " + text(*node) + "\n";
    }
    return result;
  }

  std::string text(const Node& node) const {
    std::string line = name(node.op);
    if (node.type != Type::kVoid)
      line = format("{} = {} {}", operand(&node), line, name(node.type));
    for (const std::string& part : {attribute_text(node), operands(node.inputs)}) {
      if (!part.empty()) line += " " + part;
    }
    if (node.has(kTerminator) && node.block != nullptr) line += successors(node);
    if (node.deopt_reason != DeoptReason::kNone)
      line += format(" !{}", deopt_reason_name(node.deopt_reason));
    if (node.state != nullptr) line += state(*node.state);
    return line;
  }

 private:
  static std::string chosen(std::span<const std::string> names, uint32_t id, const char* prefix) {
    return id < names.size() && !names[id].empty() ? names[id] : format("{}{}", prefix, id);
  }

  std::string label(const Block* block) const { return chosen(names_.blocks, block->id, "b"); }

  std::string comment(const Block& block) const {
    std::string result = format("  ; frequency {:.3g}", block.frequency);
    if (block.loop != nullptr) result += ", loop " + label(block.loop->header());
    if (!block.predecessors.empty()) result += ", from";
    for (const Block* predecessor : block.predecessors) result += " " + label(predecessor);
    return result;
  }

  std::string operand(const Node* node) const {
    if (node == nullptr) return "_";
    switch (node->op) {
      case Op::kConstant: return constant_text(*node);
      case Op::kVectorConstant: return lanes_text(*node);
      case Op::kClass: return format("${}", simple_name(*node->klass));
      case Op::kThread: return "thread";
      case Op::kObject: return format("{}#{}", simple_name(*node->facts.klass), node->object.index);
      default: return "%" + chosen(names_.nodes, node->id, "");
    }
  }

  std::string operands(std::span<const Use> uses) const {
    std::string result;
    for (const Use& use : uses) result += (result.empty() ? "" : ", ") + operand(use);
    return result;
  }

  std::string successors(const Node& terminator) const {
    const auto& blocks = terminator.block->successors;
    if (blocks.empty()) return {};
    std::string result = " -> " + label(blocks[0]);
    if (terminator.is(Op::kSwitch)) {
      for (const SwitchCase& entry : terminator.cases) {
        result += format(", {}:{}", entry.key, label(blocks[entry.successor]));
      }
    } else if (blocks.size() == 2) {
      result += ", " + label(blocks[1]);
    }
    return result;
  }

  std::string state(const FrameState& innermost) const {
    std::string result;
    for (const FrameState* scope = &innermost; scope != nullptr; scope = scope->caller) {
      result += " [";
      if (names_.is_detailed) result += format("{}@{} ", method_name(*scope->method), scope->bci);
      result += operands(scope->slots);
      if (!scope->locks.empty()) result += " locks " + operands(scope->locks);
      result += "]";
    }
    for (const VirtualObjectState& object : innermost.virtual_objects) {
      result += format(" {{{} ${}", operand(object.object), simple_name(*object.object->klass));
      for (const auto& field : object.fields) {
        result += format(" +{}:{}", field.offset, operand(field.value));
      }
      result += "}";
    }
    return result;
  }

  const PrintedNames& names_;
};

}  // namespace

std::string to_text(const Node& node, const PrintedNames& names) {
  return Printer{names}.text(node);
}

std::string to_text(const Graph& graph, const PrintedNames& names) {
  return Printer{names}.text(graph);
}

}  // namespace bromo::optimizer
