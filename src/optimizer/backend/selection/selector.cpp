// Dispatches on the operation, and builds instructions and their inputs.
#include "optimizer/backend/selection/selector.h"

#include <algorithm>

namespace bromo::optimizer::machine {

void Selector::select(const Node& node) {
  node_ = &node;
  if (node.is_vector_access() || (node.works_on_lanes() && node.has(kPure | kRepeatable)))
    return select_vector();
  switch (node.op) {
    case Op::kBitCast:
      begin(Opcode::kBitCast, size_of(node.type)).inputs[0] = use(node.input(0));
      return finish_with_result();
    case Op::kSelect: return select_select();

    case Op::kLoadClass:
    case Op::kLoad:
    case Op::kAddress: return select_load();
    case Op::kStore: return select_store();
    case Op::kCompareAndSet:
    case Op::kCompareAndExchange:
    case Op::kExchange:
    case Op::kFetchAdd: return select_atomic();
    case Op::kFence: return select_fence();
    case Op::kSpinHint: begin(Opcode::kSpinHint); return finish();

    case Op::kParameter: return select_parameter();
    case Op::kException:
      begin(Opcode::kNothing).fixed_result = lir::register_of(kResultRegister);
      return finish_with_result();
    case Op::kKeepAlive:
      begin(Opcode::kNothing);
      use(node.input(0), Policy::kAnywhere);
      return finish();
    case Op::kNew:
    case Op::kNewArray: return select_allocation();
    case Op::kMonitorEnter:
    case Op::kMonitorExit: return select_monitor();
    case Op::kCall: return select_call();
    case Op::kCallRuntime: return select_runtime_call();
    case Op::kCallLeaf: return select_leaf_call();
    case Op::kPoll: return select_poll();
    case Op::kGuard:
      begin(Opcode::kGuard);
      set_test(Test::of(node));
      attach_state(false);
      return finish();
    default: return node.has(kTerminator) ? select_terminator() : select_arithmetic();
  }
}

// The thread's register is not allocated, so as a value it is copied for each use.
lir::Value Selector::value_of(const Node* node) {
  if (!node->is(Op::kThread)) return lowering_.value_of(node);
  auto* copy = lowering_.graph().arena.make<Instruction>();
  copy->opcode = Opcode::kThread;
  copy->result = lowering_.temporary(lir::Type::kInt64);
  lowering_.append(*copy);
  return copy->result;
}

Input Selector::use(lir::Value value, Policy policy, When when, lir::Register hint) {
  // Making an integer is cheaper than reading it from the literals.
  const lir::ValueInfo& info = lowering_.function()[value];
  const bool is_made = info.is_constant() && !lir::is_floating(info.type) &&
                       info.origin != lir::Origin::kConstantTable;
  if (policy == Policy::kRegisterOrHome && (is_made || !target_.has_complex_addresses))
    policy = Policy::kRegister;
  operands_.push_back({value, policy, when == When::kLate, hint});
  return Input::of_operand(static_cast<OperandIndex>(operands_.size() - 1));
}

Input Selector::use(const Node* node, Policy policy, When when, lir::Register hint) {
  return use(value_of(node), policy, when, hint);
}

Input Selector::use_in(Register reg, const Node* node) {
  return use(node, Policy::kAnywhere, When::kEarly,
             is_floating(node->type) ? lir::kNoRegister : lir::register_of(reg));
}

Input Selector::use_any(const Node* node, When when) {
  return can_fold_whole(node) ? fold(node, when) : use(node, Policy::kRegisterOrHome, when);
}

Input Selector::use_any_or_immediate(const Node* node, When when) {
  return is_immediate(node) ? immediate_of(node) : use_any(node, when);
}

Input Selector::use_register_or_immediate(const Node* node, When when) {
  return is_immediate(node) ? immediate_of(node) : use(node, Policy::kRegister, when);
}

bool Selector::is_immediate(const Node* node) {
  if (node->is(Op::kClass)) return true;
  return node->is_constant() && (!is_wide(node->type) || fits_int32(node->bits));
}

Input Selector::immediate_of(const Node* node) {
  if (node->is_constant()) return Input::of_immediate(node->bits);
  return Input::of_immediate(Link{node->klass}.bits(), RelocationKind::kMetadata);
}

const Node* Selector::shift_count() const {
  const int64_t width_mask = is_wide(node_->type) ? 63 : 31;
  const Node* count = node_->input(1);
  const bool is_masked = count->is(Op::kAnd) && count->input(1)->is_constant() &&
                         (count->input(1)->bits & width_mask) == width_mask;
  return is_masked ? count->input(0) : count;
}

// An instruction has one state, so only a guard that shares it can take over a null check.
bool Selector::can_fold(const Node* load) const {
  if (!lowering_.can_fold_load(*node_, load)) return false;
  const Node* null_check = lowering_.null_check_of(load);
  return null_check == nullptr ||
         (node_->is(Op::kGuard) && load->next == node_ && null_check->state == node_->state);
}

bool Selector::can_fold_whole(const Node* load) const {
  return can_fold(load) && load->type != Type::kRef &&
         size_of(load->access.kind) == size_of(load->type);
}

// Equality needs neither a narrow value widened, nor a barrier to tell a reference from null.
bool Selector::can_compare_in_memory(const Node* load, const Node* constant) const {
  if (!can_fold(load) || !constant->is_constant()) return false;
  if (load->type == Type::kRef) return load->access.barrier != Barrier::kWeak;
  const ValueKind kind = load->access.kind;
  const Facts range = kind == ValueKind::kBoolean ? Facts::range(0, UINT8_MAX) : Facts::of(kind);
  return constant->bits >= range.min && constant->bits <= range.max;
}

Input Selector::fold(const Node* load, When when) {
  set_address(*load, when);
  attach_null_check(load);
  return Input::of_memory();
}

void Selector::attach_state(bool is_safepoint) {
  current_->state = lowering_.state_of(*node_);
  current_->is_safepoint = is_safepoint;
  current_->state_is_early = !is_safepoint;
}

void Selector::attach_null_check(const Node* access) {
  const Node* guard = lowering_.null_check_of(access);
  if (guard == nullptr) return;
  lowering_.take_null_check(access);
  BROMO_CHECK(guard->deopt_reason != DeoptReason::kNone);
  current_->fault_reason = guard->deopt_reason;
  current_->state = lowering_.state_of(*guard);
  current_->state_is_early = true;
}

void Selector::finish(lir::Value result) {
  current_->result = result;
  current_->operands = lowering_.graph().arena.make_array<lir::Operand>(operands_.size());
  std::copy(operands_.begin(), operands_.end(), current_->operands.begin());
  operands_.clear();
  lowering_.append(*current_);
}

}  // namespace bromo::optimizer::machine
