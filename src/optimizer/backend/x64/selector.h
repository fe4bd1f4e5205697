// Chooses the x86-64 instructions for each node. The select_*.cpp files implement it.
#pragma once

#include "optimizer/backend/lowering.h"
#include "optimizer/backend/x64/instruction.h"
#include "target/x64/cpu_features.h"

namespace bromo::optimizer::machine {

class Selector {
 public:
  Selector(Lowering& lowering, const x64::CpuFeatures& cpu) : lowering_{lowering}, cpu_{cpu} {}

  void select(const Node& node);

 private:
  using Policy = lir::Policy;
  enum class When : bool { kEarly, kLate };

  // --- Building one instruction: `begin`, then its inputs, then one of the `finish` functions.

  Instruction& begin(Opcode opcode, Size size = Size::k32, uint8_t variant = 0);
  Input use(lir::Value value, Policy policy = Policy::kRegister, When when = When::kEarly,
            lir::Register hint = lir::kNoRegister);
  Input use(const Node* node, Policy policy = Policy::kRegister, When when = When::kEarly,
            lir::Register hint = lir::kNoRegister);
  // A register, a slot or a folded load.
  Input use_any(const Node* node, When when = When::kEarly);
  Input use_any_or_immediate(const Node* node, When when = When::kEarly);
  Input use_register_or_immediate(const Node* node, When when = When::kEarly);
  void attach_state(bool is_safepoint);
  void attach_null_check(const Node* access);
  void finish(lir::Value result = lir::Value::kNone);
  void finish_with_result() { finish(result()); }
  lir::Value finish_temporary(Size size);
  lir::Value result() { return lowering_.value_of(node_); }
  lir::Value value_of(const Node* node);

  static bool is_immediate(const Node* node);
  static Input immediate_of(const Node* node);
  bool can_cover(const Node* node, Op op) const {
    return node->is(op) && lowering_.can_cover(*node_, node);
  }
  // Of any kind.
  bool can_fold(const Node* load) const;
  // Of a primitive that fills its type.
  bool can_fold_whole(const Node* load) const;
  Input fold(const Node* load, When when = When::kEarly);

  // --- Arithmetic

  void select_add();
  bool try_lea(const Node* left, const Node* right);
  void select_and();
  void select_alu(AluOp op);
  void select_multiply();
  void select_multiply_high();
  void select_shift(ShiftOp op);
  void select_extremum(Flags keeps_left);
  void select_unary(Opcode opcode, Size size, uint8_t variant = 0);
  void select_extension(Opcode opcode, const Node* value, Size from);
  void select_float_op(x64::FloatOp op);
  void select_float_extremum(x64::FloatOp op);
  void select_sign_bit(x64::VectorOp op, bool is_inverted);
  void select_fma();
  void select_round();
  void select_convert();
  void select_narrow();
  std::pair<const Node*, const Node*> ordered_inputs() const;
  void select_division();
  lir::Value shift(ShiftOp op, Size size, lir::Value value, int count);
  lir::Value multiply(Size size, lir::Value value, int64_t factor);
  // Makes the last instruction, which defines `value`, define the node instead.
  void finish_as_result(lir::Value value);

  // --- Memory

  void set_address(const Node& access, When when = When::kEarly);
  const Node* fold_index(const Node* index, int64_t& displacement, uint32_t& scale) const;
  void select_load();
  void select_store();
  bool try_update();
  void select_atomic();

  // --- Control

  void set_test(const Node& node);
  void set_integer_test(Condition condition, const Node* left, const Node* right);
  bool try_memory_test(const Node* load, const Node* constant);
  void set_float_test(Condition condition, const Node* left, const Node* right);
  void set_class_test(const Node& node);
  void select_select();
  void select_parameter();
  void select_allocation();
  void select_monitor();
  void select_call();
  void select_runtime_call();
  void select_leaf_call();
  void attach_landing_pad();
  void finish_call(lir::Register general, lir::Register floating);
  void select_terminator();

  Lowering& lowering_;
  const x64::CpuFeatures& cpu_;
  const Node* node_ = nullptr;
  Instruction* current_ = nullptr;
  std::vector<lir::Operand> operands_;
};

}  // namespace bromo::optimizer::machine
