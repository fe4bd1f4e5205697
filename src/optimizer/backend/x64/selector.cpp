// Dispatches on the operation, and builds instructions and their inputs.
#include "optimizer/backend/x64/selector.h"

#include <algorithm>

namespace bromo::optimizer::machine {

using x64::FloatOp;

void Selector::select(const Node& node) {
  node_ = &node;
  const bool floating = is_floating(node.type);
  const Size size = size_of(node.type);
  switch (node.op) {
    case Op::kAdd: return floating ? select_float_op(FloatOp::kAdd) : select_add();
    case Op::kSub: return floating ? select_float_op(FloatOp::kSub) : select_alu(AluOp::kSub);
    case Op::kMul: return floating ? select_float_op(FloatOp::kMul) : select_multiply();
    case Op::kDiv: return floating ? select_float_op(FloatOp::kDiv) : select_division();
    case Op::kRem:
    case Op::kUnsignedDiv:
    case Op::kUnsignedRem: return select_division();
    case Op::kMulHigh:
    case Op::kUnsignedMulHigh: return select_multiply_high();
    case Op::kAnd: return select_and();
    case Op::kOr: return select_alu(AluOp::kOr);
    case Op::kXor: return select_alu(AluOp::kXor);
    case Op::kShl: return select_shift(ShiftOp::kShl);
    case Op::kShr: return select_shift(ShiftOp::kSar);
    case Op::kUshr: return select_shift(ShiftOp::kShr);
    case Op::kRotateLeft: return select_shift(ShiftOp::kRol);
    case Op::kMin:
      return floating ? select_float_extremum(FloatOp::kMin) : select_extremum(Flags::kLess);
    case Op::kMax:
      return floating ? select_float_extremum(FloatOp::kMax) : select_extremum(Flags::kGreater);
    case Op::kBitCount: return select_unary(Opcode::kBitCount, size_of(node.input(0)->type));
    case Op::kLeadingZeros:
      return select_unary(Opcode::kLeadingZeros, size_of(node.input(0)->type));
    case Op::kTrailingZeros:
      return select_unary(Opcode::kTrailingZeros, size_of(node.input(0)->type));
    case Op::kReverseBytes: return select_unary(Opcode::kReverseBytes, size);
    case Op::kNeg:
      return floating ? select_sign_bit(x64::VectorOp::kXorps, false)
                      : select_unary(Opcode::kNegate, size);
    case Op::kAbs: return select_sign_bit(x64::VectorOp::kAndps, true);
    case Op::kSqrt: return select_unary(Opcode::kSquareRoot, size);
    case Op::kFma: return select_fma();
    case Op::kRound: return select_round();
    case Op::kConvert: return select_convert();
    case Op::kZeroExtend: return select_extension(Opcode::kZeroExtend, node.input(0), Size::k32);
    case Op::kNarrow: return select_narrow();
    case Op::kBitCast:
      return select_unary(floating ? Opcode::kBitsToFloat : Opcode::kFloatToBits, size);
    case Op::kSelect: return select_select();

    case Op::kLoadClass:
    case Op::kLoad:
    case Op::kAddress: return select_load();
    case Op::kStore: return select_store();
    case Op::kCompareAndSet:
    case Op::kCompareAndExchange:
    case Op::kExchange:
    case Op::kFetchAdd: return select_atomic();
    case Op::kFence:
      if (static_cast<Ordering>(node.number) != Ordering::kVolatile) return;
      begin(Opcode::kFence);
      return finish();

    case Op::kParameter: return select_parameter();
    case Op::kException:
      begin(Opcode::kNothing).fixed_result = number_of(kResultRegister);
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
    case Op::kVectorLoop:
    case Op::kCallLeaf: return select_leaf_call();
    case Op::kPoll:
      begin(Opcode::kPoll);
      for (const Node* input : node.inputs) use(input, Policy::kAnywhere, When::kLate);
      attach_state(true);
      return finish();
    case Op::kGuard:
      begin(Opcode::kGuard);
      set_test(node);
      attach_state(false);
      return finish();
    default:
      if (!node.has(kTerminator)) fatal("the backend cannot compile '{}'", name(node.op));
      return select_terminator();
  }
}

Instruction& Selector::begin(Opcode opcode, Size size, uint8_t variant) {
  current_ = lowering_.graph().arena.make<Instruction>();
  current_->opcode = opcode;
  current_->size = size;
  current_->variant = variant;
  current_->node = node_;
  return *current_;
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
  if (policy == Policy::kRegisterOrHome && info.is_constant() && !lir::is_floating(info.type) &&
      info.origin != lir::Origin::kConstantTable) {
    policy = Policy::kRegister;
  }
  operands_.push_back({value, policy, when == When::kLate, hint});
  return {Input::Kind::kOperand, RelocationKind::kNone, static_cast<int32_t>(operands_.size() - 1)};
}

Input Selector::use(const Node* node, Policy policy, When when, lir::Register hint) {
  return use(value_of(node), policy, when, hint);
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
  if (node->is_constant()) return Input::immediate(node->bits);
  return {Input::Kind::kImmediate, RelocationKind::kMetadata,
          static_cast<int32_t>(Link{node->klass}.bits())};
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
         codegen::size_of(load->access.kind) == size_of(load->type);
}

Input Selector::fold(const Node* load, When when) {
  set_address(*load, when);
  attach_null_check(load);
  return Input::memory();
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
  current_->null_reason = guard->deopt_reason;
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

lir::Value Selector::finish_temporary(Size size) {
  finish(lowering_.temporary(size == Size::k64 ? lir::Type::kInt64 : lir::Type::kInt32));
  return current_->result;
}

}  // namespace bromo::optimizer::machine
