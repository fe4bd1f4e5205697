// Selects tests, and the instructions that choose a value or a successor by one.
#include "optimizer/backend/selection/selector.h"

namespace bromo::optimizer::machine {

void Selector::set_test(Test test) {
  current_->test.size = size_of(test.left->type);
  if (is_class_test(test.condition)) return set_class_test(test);
  set_comparison(test.condition, test.left, test.right);
}

void Selector::set_class_test(Test test) {
  Instruction& instruction = *current_;
  instruction.test.kind = InputTest::Kind::kClass;
  instruction.test.condition = test.condition;
  const Node* type = test.right;
  instruction.inputs[0] = use(test.left);
  instruction.inputs[1] = type->is(Op::kClass) ? immediate_of(type) : use(type);
  instruction.general_temps = searches_supertypes(test.condition, *type) ? 1 : 0;
  attach_null_check(node_);
  // A guard that null would fail lets the load of the header fault instead of testing for null.
  const bool null_fails =
      test.condition == Condition::kHasClass || test.condition == Condition::kIsInstance;
  if (node_->is(Op::kGuard) && null_fails && !node_->tests_non_null) {
    instruction.fault_reason = node_->deopt_reason;
  }
}

void Selector::select_select() {
  const Test test = Test::of(*node_);
  const Node* if_true = node_->input(2);
  const Node* if_false = node_->input(3);
  if (!is_class_test(test.condition) && try_select(test, if_true, if_false)) return;
  if (if_true->is_constant(1) && if_false->is_constant(0)) {
    begin(Opcode::kSetIf);
    set_test(test);
  } else if (if_true->is_constant(0) && if_false->is_constant(1)) {
    begin(Opcode::kSetIf);
    set_test(!test);
  } else {
    Instruction& instruction = begin(Opcode::kSelect, size_of(node_->type));
    instruction.inputs[2] = use(if_true, Policy::kRegisterOrHome);
    instruction.inputs[3] = use(if_false, Policy::kRegisterOrHome);
    instruction.reusable_operands = 2;
    set_test(test);
  }
  finish_with_result();
}

void Selector::select_terminator() {
  if (node_->is(Op::kTry) || node_->block->successors.size() == 1) {
    begin(Opcode::kJump);
  } else if (node_->is(Op::kBranch)) {
    begin(Opcode::kBranch);
    set_test(Test::of(*node_));
  } else if (node_->is(Op::kSwitch)) {
    begin(Opcode::kSwitch).inputs[0] = use(node_->input(0));
  } else if (node_->is(Op::kReturn)) {
    begin(Opcode::kReturn);
    if (!node_->inputs.empty()) current_->inputs[0] = use_in(kResultRegister, node_->input(0));
  } else if (node_->is(Op::kThrow)) {
    begin(Opcode::kThrow).clobbers = lir::set_of(kResultRegister);
    current_->inputs[0] = use_in(kResultRegister, node_->input(0));
    attach_state(true);
  } else if (node_->is(Op::kDeoptimize)) {
    begin(Opcode::kDeoptimize);
    attach_state(false);
  } else {
    begin(Opcode::kUnreachable);
  }
  finish();
}

}  // namespace bromo::optimizer::machine
