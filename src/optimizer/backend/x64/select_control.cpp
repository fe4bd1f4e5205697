// Selects tests, calls, terminators and what calls the runtime.
#include "optimizer/backend/frame_layout.h"
#include "optimizer/backend/x64/selector.h"

namespace bromo::optimizer::machine {
namespace {

Flags flags_of(Condition condition) {
  switch (condition) {
    case Condition::kEqual: return Flags::kEqual;
    case Condition::kNotEqual: return Flags::kNotEqual;
    case Condition::kLess: return Flags::kLess;
    case Condition::kGreaterEqual: return Flags::kGreaterEqual;
    case Condition::kGreater: return Flags::kGreater;
    case Condition::kLessEqual: return Flags::kLessEqual;
    case Condition::kBelow: return Flags::kBelow;
    case Condition::kAboveEqual: return Flags::kAboveEqual;
    case Condition::kAbove: return Flags::kAbove;
    case Condition::kBelowEqual: return Flags::kBelowEqual;
    default: BROMO_UNREACHABLE();
  }
}

bool is_equality(Flags flags) { return flags == Flags::kEqual || flags == Flags::kNotEqual; }

bool can_hold(ValueKind kind, int64_t value) {
  const Facts range = kind == ValueKind::kBoolean ? Facts::range(0, UINT8_MAX) : Facts::of(kind);
  return value >= range.min && value <= range.max;
}

}  // namespace

void Selector::set_test(const Node& node) {
  current_->test_size = size_of(node.input(0)->type);
  if (is_class_test(node.condition)) return set_class_test(node);
  if (is_floating(node.input(0)->type)) {
    return set_float_test(node.condition, node.input(0), node.input(1));
  }
  set_integer_test(node.condition, node.input(0), node.input(1));
}

void Selector::set_integer_test(Condition condition, const Node* left, const Node* right) {
  if (!is_immediate(right) &&
      (left->has(kFloating) || (can_fold_whole(left) && !can_fold_whole(right)))) {
    std::swap(left, right);
    condition = swapped(condition);
  }
  Instruction& instruction = *current_;
  instruction.flags = flags_of(condition);
  if (!is_immediate(right)) {
    instruction.inputs[0] = use(left);
    instruction.inputs[1] = use_any(right);
  } else if (right->is_constant(0) && is_equality(instruction.flags) && can_cover(left, Op::kAnd)) {
    instruction.test = TestKind::kBits;
    instruction.inputs[0] = use_any(left->input(0));
    instruction.inputs[1] = use_register_or_immediate(left->input(1));
  } else if (!try_memory_test(left, right)) {
    instruction.inputs[0] = use_any(left);
    instruction.inputs[1] = immediate_of(right);
  }
}

// Equality needs neither a narrow value widened, nor a barrier to tell a reference from null.
bool Selector::try_memory_test(const Node* load, const Node* constant) {
  if (!can_fold(load) || !is_equality(current_->flags) || !constant->is_constant()) return false;
  const Access& access = load->access;
  if (load->type == Type::kRef ? access.barrier == Barrier::kWeak
                               : !can_hold(access.kind, constant->bits)) {
    return false;
  }
  current_->test_size = codegen::size_of(access.kind);
  current_->inputs[0] = fold(load);
  current_->inputs[1] = immediate_of(constant);
  return true;
}

// A NaN reads as "below and equal". So a test that it fails must look for "above", and one that it
// passes for "below".
void Selector::set_float_test(Condition condition, const Node* left, const Node* right) {
  if (condition == Condition::kLess || condition == Condition::kLessEqual ||
      condition == Condition::kAbove || condition == Condition::kAboveEqual) {
    std::swap(left, right);
    condition = swapped(condition);
  }
  Instruction& instruction = *current_;
  instruction.flags = condition == Condition::kGreater        ? Flags::kAbove
                      : condition == Condition::kGreaterEqual ? Flags::kAboveEqual
                                                              : flags_of(condition);
  instruction.test = is_equality(instruction.flags) ? TestKind::kFloatEquality : TestKind::kFloat;
  instruction.inputs[0] = use(left);
  instruction.inputs[1] = use_any(right);
}

void Selector::set_class_test(const Node& node) {
  Instruction& instruction = *current_;
  const Condition condition = node.condition;
  const bool is_positive = condition == Condition::kHasClass ||
                           condition == Condition::kIsInstance ||
                           condition == Condition::kIsCastable;
  instruction.flags = is_positive ? Flags::kEqual : Flags::kNotEqual;
  instruction.test = condition < Condition::kIsInstance   ? TestKind::kHasClass
                     : condition < Condition::kIsCastable ? TestKind::kInstance
                                                          : TestKind::kCastable;
  const Node* type = node.input(1);
  instruction.inputs[0] = use(node.input(0));
  instruction.inputs[1] = type->is(Op::kClass) ? immediate_of(type) : use(type);
  const bool is_simple = instruction.test == TestKind::kHasClass ||
                         (type->is(Op::kClass) && type->klass->is_primary());
  instruction.general_temps = is_simple ? 0 : 1;
  attach_null_check(&node);
  const bool null_fails = condition == Condition::kHasClass || condition == Condition::kIsInstance;
  if (node.is(Op::kGuard) && null_fails && !node.tests_non_null)
    instruction.null_reason = node.deopt_reason;
}

void Selector::select_select() {
  const Node* if_true = node_->input(2);
  const Node* if_false = node_->input(3);
  const bool is_flag = if_true->is_constant(1) && if_false->is_constant(0);
  const bool is_inverted_flag = if_true->is_constant(0) && if_false->is_constant(1);
  if (is_flag || is_inverted_flag) {
    Instruction& instruction = begin(Opcode::kSetIf);
    set_test(*node_);
    if (is_inverted_flag) instruction.flags = negate(instruction.flags);
    return finish_with_result();
  }
  Instruction& instruction = begin(Opcode::kSelect, size_of(node_->type));
  instruction.inputs[2] = use(if_true, Policy::kRegisterOrHome);
  instruction.inputs[3] = use(if_false, Policy::kRegisterOrHome);
  instruction.reusable_operands = 2;
  set_test(*node_);
  finish_with_result();
}

void Selector::select_parameter() {
  const Graph& graph = lowering_.graph();
  const uint32_t slot = node_->number;
  const Size size = size_of(node_->type);
  if (graph.osr_bci != kNotOsr || slot >= kArgumentRegisters.size()) {
    const ValueKind kind = node_->type == Type::kFloat    ? ValueKind::kFloat
                           : node_->type == Type::kDouble ? ValueKind::kDouble
                           : node_->type == Type::kLong   ? ValueKind::kLong
                                                          : ValueKind::kInt;
    AddressMode& address = begin(Opcode::kLoad, size, raw(kind)).address;
    address.fixed_base = x64::rbp;
    address.displacement = graph.osr_bci != kNotOsr ? TemplateFrame::slot_offset(slot)
                                                    : FrameLayout::offset_of_parameter(
                                                          slot, graph.method->argument_slots);
    return finish_with_result();
  }
  auto* arrival = graph.arena.make<Instruction>();
  arrival->opcode = Opcode::kParameter;
  arrival->size = size;
  arrival->fixed_result = number_of(kArgumentRegisters[slot]);
  arrival->result = is_floating(node_->type) ? lowering_.temporary(lir::Type::kInt64) : result();
  lowering_.define_on_entry(*arrival);
  if (is_floating(node_->type)) {
    begin(Opcode::kBitsToFloat, size).inputs[0] = use(arrival->result);
    finish_with_result();
  }
}

void Selector::select_allocation() {
  BROMO_CHECK(node_->input(0)->is(Op::kClass));
  if (node_->is(Op::kNew)) {
    begin(Opcode::kNew);
  } else {
    begin(Opcode::kNewArray).inputs[0] = use_register_or_immediate(node_->input(1), When::kLate);
  }
  attach_state(true);
  finish_with_result();
}

void Selector::select_monitor() {
  const bool enters = node_->is(Op::kMonitorEnter);
  Instruction& instruction = begin(enters ? Opcode::kMonitorEnter : Opcode::kMonitorExit);
  instruction.inputs[0] = use(node_->input(0), Policy::kRegister, When::kLate);
  instruction.clobbers = registers(x64::rax);
  if (enters) attach_state(true);
  finish();
}

void Selector::select_call() {
  begin(Opcode::kCall, size_of(node_->type)).clobbers = lir::kAllRegisters;
  uint32_t slot = 0;
  for (const Node* argument : node_->inputs) {
    const bool has_hint = slot < kArgumentRegisters.size() && !is_floating(argument->type);
    use(argument, Policy::kAnywhere, When::kEarly,
        has_hint ? number_of(kArgumentRegisters[slot]) : lir::kNoRegister);
    slot += is_wide(argument->type) ? 2 : 1;
  }
  attach_state(true);
  attach_landing_pad();
  finish_call(number_of(kResultRegister), number_of(x64::xmm0));
}

void Selector::select_runtime_call() {
  begin(Opcode::kCallRuntime, size_of(node_->type));
  for (const Node* argument : node_->inputs) use(argument, Policy::kAnywhere);
  attach_state(true);
  attach_landing_pad();
  finish_call(lir::kNoRegister, lir::kNoRegister);
}

void Selector::select_leaf_call() {
  begin(Opcode::kCallLeaf, size_of(node_->type)).clobbers =
      ~registers(x64::rbx, x64::r12, x64::r13, x64::r14);
  uint8_t generals = 0;
  uint8_t floats = 0;
  for (const Node* argument : node_->inputs) {
    const bool floating = is_floating(argument->type);
    BROMO_CHECK(floating ? floats < 8 : generals < kArgumentRegisters.size());
    // The emitter puts each where its hint says.
    use(argument, Policy::kAnywhere, When::kEarly,
        floating ? number_of(static_cast<x64::XmmRegister>(floats++))
                 : number_of(kArgumentRegisters[generals++]));
  }
  finish_call(number_of(x64::rax), number_of(x64::xmm0));
}

void Selector::attach_landing_pad() {
  if (node_->next->is(Op::kTry)) {
    current_->landing_pad = lowering_.block_of(node_->block->successors[1]);
  }
}

void Selector::finish_call(lir::Register general, lir::Register floating) {
  if (node_->type == Type::kVoid) return finish();
  current_->fixed_result = is_floating(node_->type) ? floating : general;
  finish_with_result();
}

void Selector::select_terminator() {
  const auto into_result_register = [&] {
    const bool is_general = !is_floating(node_->input(0)->type);
    current_->inputs[0] = use(node_->input(0), Policy::kAnywhere, When::kEarly,
                              is_general ? number_of(kResultRegister) : lir::kNoRegister);
  };
  if (node_->is(Op::kTry) || node_->block->successors.size() == 1) {
    begin(Opcode::kJump);
  } else if (node_->is(Op::kBranch)) {
    begin(Opcode::kBranch);
    set_test(*node_);
  } else if (node_->is(Op::kSwitch)) {
    begin(Opcode::kSwitch).inputs[0] = use(node_->input(0));
  } else if (node_->is(Op::kReturn)) {
    begin(Opcode::kReturn);
    if (!node_->inputs.empty()) into_result_register();
  } else if (node_->is(Op::kThrow)) {
    begin(Opcode::kThrow).clobbers = registers(kResultRegister);
    into_result_register();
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
