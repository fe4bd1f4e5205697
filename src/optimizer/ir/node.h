// A node is an operation and the value that it defines. A frame state is what a node can deoptimize
// to.
//
// There are no use lists. A replaced node remembers its replacement, and each `Use` follows
// that. No edge ties an access to the checks that make it safe. Instead every node stays where it
// is in its block, and a pass that moves a node which is not kPure must prove that safe
// (KnownFacts::is_safe_at).
#pragma once

#include <span>

#include "base/index.h"
#include "layout/code/code.h"
#include "optimizer/ir/facts.h"
#include "optimizer/ir/memory.h"
#include "optimizer/ir/ops.h"

namespace bromo::optimizer {

enum NodeId : uint32_t {};
void is_index(NodeId);

struct Block;
struct Node;

// A pointer to a node, or null, that sees through replacements.
class Use {
 public:
  Use() = default;
  Use(Node* node) : node_{node} {}

  inline Node* get() const;
  operator Node*() const { return get(); }
  Node* operator->() const { return get(); }

 private:
  mutable Node* node_ = nullptr;
};

// What a removed allocation holds at one site. Fields that are not listed are zero.
struct VirtualObjectState {
  struct FieldValue {
    uint32_t offset;
    ValueKind kind;
    Use value;  // May be a kVirtualObject.
  };

  Node* object;  // The kVirtualObject, whose `klass` is the object's.
  int32_t length = 0;
  bool is_cached_box = false;
  std::span<FieldValue> fields;
};

// One activation, as the interpreter would hold it. Nodes and inlined states share a state, so a
// change that is not true for all of them needs a copy.
struct FrameState {
  // A slot is null if its value is dead, or if it is the second of a long or double.
  std::span<Use> locals() const { return slots.first(slots.size() - stack_depth); }
  std::span<Use> stack() const { return slots.last(stack_depth); }

  // Visits, as a Use&, each value that deoptimization from this innermost state needs: those in
  // the slots of all its scopes and in virtual objects. Constants and kVirtualObjects are included.
  template <typename Visit>
  void for_each_value(Visit visit) const {
    for (const FrameState* scope = this; scope != nullptr; scope = scope->caller) {
      for (Use& slot : scope->slots) {
        if (slot != nullptr) visit(slot);
      }
    }
    for (const VirtualObjectState& object : virtual_objects) {
      for (auto& field : object.fields) visit(field.value);
    }
  }

  Method* method = nullptr;
  FrameState* caller = nullptr;  // Is in the middle of a call, without the arguments.
  Bci bci{};
  uint16_t stack_depth = 0;
  Resume resume = Resume::kReexecute;
  uint32_t mark = 0;  // For a walk that visits each shared state once: see Graph::new_mark.
  // Which of the method's locals `locals()` are, in increasing order; the others are dead. Null if
  // the state has them all.
  const uint16_t* local_numbers = nullptr;
  std::span<Use> slots;
  // This scope's locked objects, oldest first. A lock is elided exactly if its object is a
  // kVirtualObject. The other objects are on the lock stack, so here they are not uses, and may be
  // null or dead.
  std::span<Use> locks;
  // One for each kVirtualObject that any scope of the state reaches. Empty in a caller's state.
  std::span<VirtualObjectState> virtual_objects;
};

// Where a node came from: the start of a block of bytecode, or in a caller, the call.
struct NodeOrigin {
  Method* method;
  Bci bci;
  const NodeOrigin* caller;
  mutable uint32_t scope = Scope::kOutermost;  // Until the backend gives it one.
};

struct CallTarget {
  Method* method;
  Dispatch dispatch;
};

// Something that kCallRuntime or kCallLeaf calls.
struct Function {
  const char* name;
  Address address;
  Effects effects;
};

struct ObjectConstant {
  uint32_t index;   // In Graph::objects.
  Class* mirrored;  // The class that the object stands for, if the object is a mirror.
};

struct Boxing {
  const Field* field;  // The wrapper's field that holds the value.
  int32_t lowest_cached;
  int32_t cached_count;
};

struct SwitchCase {
  int32_t key;
  uint32_t successor;  // An index into the block's successors; cases may share one.
};

struct Node {
  Node* input(size_t index) const { return inputs[index]; }

  bool is(Op other) const { return op == other; }
  bool has(unsigned flags) const { return has_flag(op, flags); }
  bool is_constant() const { return op == Op::kConstant; }
  bool is_constant(int64_t value) const { return is_constant() && bits == value; }
  bool is_null() const { return type == Type::kRef && is_constant(); }
  // Whether the node is a constant vector or mask whose lanes are all alike.
  bool is_splat() const;
  bool is_splat(int64_t value) const { return is_splat() && lanes[0] == value; }
  // Whether the node makes a vector or a mask, or makes a scalar out of one.
  bool works_on_lanes() const {
    return has_lanes(type) || (!inputs.empty() && has_lanes(input(0)->type));
  }
  bool is_vector_access() const {
    return op == Op::kLoadVector || op == Op::kStoreVector || op == Op::kGather ||
           op == Op::kScatter;
  }
  bool is_array_length() const {
    return op == Op::kLoad && access == Access::of_length() && input(0)->type == Type::kRef &&
           facts.min >= 0;
  }

  // Whether objects may move here, and the code then go on.
  bool is_safepoint() const {
    return has(kHasState) && !has(kLowered) && op != Op::kGuard && op != Op::kFaultGuard;
  }
  bool is_allocation() const { return op == Op::kNew || op == Op::kNewArray; }

  Effects effects() const;
  // Whether the node may go when nothing uses its value.
  bool is_removable() const;

  Op op;
  Type type;
  Condition condition = Condition::kEqual;
  DeoptReason deopt_reason = DeoptReason::kNone;
  // Of a class test: the object is known not to be null here, so the code need not look.
  bool tests_non_null = false;
  // Of a load: the code depends on nothing but its initialisers writing the field.
  bool reads_settled_field = false;
  NodeId id{};  // Below Graph::node_count.
  // For profilers. Null if a pass made the node up.
  const NodeOrigin* origin = nullptr;

  Block* block = nullptr;  // Null if the node is floating, or not in the graph.
  Node* previous = nullptr;
  Node* next = nullptr;
  Node* replacement = nullptr;

  std::span<Use> inputs;
  FrameState* state = nullptr;
  Facts facts;  // What holds wherever the value exists.

  // The payload. ops.h says which member each operation has.
  union {
    int64_t words[2] = {};
    int64_t bits;
    uint32_t slot;
    Rounding rounding;
    ValueKind narrow_kind;
    Ordering ordering;
    int32_t unordered_result;
    Class* klass;
    ObjectConstant object;
    Access access;
    CallTarget call;
    const Function* function;
    Boxing box;
    std::span<const int64_t> lanes;  // Each sign-extended from the lane's width.
    uint32_t lane;
    Op reduction;
    const Field* payload;         // The field that holds the array.
    std::span<SwitchCase> cases;  // In increasing order of key.
  };
};

inline Node* Use::get() const {
  while (node_ != nullptr && node_->replacement != nullptr) [[unlikely]]
    node_ = node_->replacement;
  return node_;
}

// A condition and its operands.
struct Test {
  static Test of(const Node& node) { return {node.condition, node.input(0), node.input(1)}; }
  Test operator!() const { return {negated(condition, left->type), left, right}; }
  bool operator==(const Test&) const = default;

  Condition condition;
  Node* left;
  Node* right;
};

}  // namespace bromo::optimizer
