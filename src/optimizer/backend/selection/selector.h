// Chooses the instructions for each node. The select_*.cpp files do so for all that carries Java's
// semantics; each instruction set derives a class with its patterns for arithmetic and comparisons.
#pragma once

#include <memory>
#include <vector>

#include "optimizer/backend/selection/instruction.h"
#include "optimizer/backend/selection/lowering.h"
#include "target/target_description.h"

namespace bromo::optimizer::machine {

class Selector : Immovable {
 public:
  // Each instruction set defines it.
  static std::unique_ptr<Selector> make(Lowering& lowering, const TargetDescription& target);
  virtual ~Selector() = default;

  void select(const Node& node);

 protected:
  using Policy = lir::Policy;
  // A late operand is still needed after the result has been written.
  enum class When : bool { kEarly, kLate };

  Selector(Lowering& lowering, const TargetDescription& target)
      : lowering_{lowering}, target_{target} {}

  // --- The instruction set's patterns

  // For a kPure node, or a division.
  virtual void select_arithmetic() = 0;
  // For a node that works on lanes or accesses a vector.
  virtual void select_vector() = 0;
  // Sets the current instruction's test, whose size is that of the nodes so far, and its inputs.
  virtual void set_comparison(Condition condition, const Node* left, const Node* right) = 0;
  // For a store of `load op other` to where `load` has read. False if no one instruction does that.
  virtual bool try_update(Op op, const Node* load, const Node* other) = 0;
  // For a kSelect whose test is a comparison. False if the portable instruction is as good.
  virtual bool try_select(Test /*test*/, const Node* /*if_true*/, const Node* /*if_false*/) {
    return false;
  }

  // --- Building one instruction: `begin`, then its inputs, then one of the `finish` functions

  template <typename Made = Instruction>
  Made& begin(Opcode opcode, Size size = Size::k32) {
    Made* made = lowering_.graph().arena.make<Made>();
    made->opcode = opcode;
    made->size = size;
    made->node = node_;
    current_ = made;
    return *made;
  }
  Input use(lir::Value value, Policy policy = Policy::kRegister, When when = When::kEarly,
            lir::Register hint = lir::kNoRegister);
  Input use(const Node* node, Policy policy = Policy::kRegister, When when = When::kEarly,
            lir::Register hint = lir::kNoRegister);
  // For an input that the instruction itself moves into `reg`.
  Input use_in(Register reg, const Node* node);
  // A register, a slot or a folded load.
  Input use_any(const Node* node, When when = When::kEarly);
  Input use_any_or_immediate(const Node* node, When when = When::kEarly);
  Input use_register_or_immediate(const Node* node, When when = When::kEarly);
  Input fold(const Node* load, When when = When::kEarly);
  size_t operand_count() const { return operands_.size(); }
  void finish(lir::Value result = lir::Value::kNone);
  void finish_with_result() { finish(result()); }
  lir::Value result() { return lowering_.value_of(node_); }
  lir::Value value_of(const Node* node);

  static bool is_immediate(const Node* node);
  static Input immediate_of(const Node* node);
  // Of the node being selected, without a mask that the shift applies anyway.
  const Node* shift_count() const;
  bool can_cover(const Node* node, Op op) const {
    return node->is(op) && lowering_.can_cover(*node_, node);
  }
  // A load of any kind.
  bool can_fold(const Node* load) const;
  // A load of a primitive that fills its type.
  bool can_fold_whole(const Node* load) const;
  // Whether the memory that `load` reads, at its own size, can be tested for equality.
  bool can_compare_in_memory(const Node* load, const Node* constant) const;
  void set_address(const Node& access, When when = When::kEarly);
  void attach_null_check(const Node* access);

  Lowering& lowering_;
  const Node* node_ = nullptr;
  Instruction* current_ = nullptr;

 private:
  void attach_state(bool is_safepoint);

  // --- Memory

  const Node* fold_index(const Node* index, int64_t& displacement, uint32_t& scale) const;
  void select_load();
  void select_store();
  bool try_store_as_update();
  void select_atomic();
  void select_fence();
  void add_fence(Fence fence);

  // --- Tests and control

  void set_test(Test test);
  void set_class_test(Test test);
  void select_select();
  void select_terminator();

  // --- Calls, and what may call the runtime

  void select_parameter();
  void select_allocation();
  void select_monitor();
  void select_poll();
  void select_call();
  void select_runtime_call();
  void select_leaf_call();
  void attach_landing_pad();
  void finish_call(Register general, FloatRegister floating);

  const TargetDescription& target_;
  std::vector<lir::Operand> operands_;
};

}  // namespace bromo::optimizer::machine
