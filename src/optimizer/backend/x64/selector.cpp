// The patterns of x86-64: which nodes one instruction covers, and where it needs its operands.
#include <optional>

#include "optimizer/backend/x64/instruction.h"
#include "optimizer/backend/x64/vector_selector.h"
#include "target/x64/cpu_features.h"

namespace bromo::optimizer::machine {
namespace {

using x64::AluOp;
using x64::ShiftOp;

std::optional<AluOp> alu_op_of(Op op) {
  switch (op) {
    case Op::kAdd: return AluOp::kAdd;
    case Op::kSub: return AluOp::kSub;
    case Op::kAnd: return AluOp::kAnd;
    case Op::kOr: return AluOp::kOr;
    case Op::kXor: return AluOp::kXor;
    default: return std::nullopt;
  }
}

class X64Selector final : public VectorSelector {
 public:
  X64Selector(Lowering& lowering, const TargetDescription& target)
      : VectorSelector{lowering, target} {}

 private:
  void select_arithmetic() override {
    is_floating(node_->type) ? select_floating() : select_integer();
  }

  void select_integer() {
    switch (node_->op) {
      case Op::kAdd: return select_add();
      case Op::kSub: return select_alu(AluOp::kSub);
      case Op::kAnd: return select_and();
      case Op::kOr: return select_alu(AluOp::kOr);
      case Op::kXor: return select_alu(AluOp::kXor);
      case Op::kMul: return select_multiply();
      case Op::kMulHigh:
      case Op::kUnsignedMulHigh: return select_multiply_high();
      case Op::kDiv:
      case Op::kRem:
      case Op::kUnsignedDiv:
      case Op::kUnsignedRem: return select_division();
      case Op::kCompressBits:
      case Op::kExpandBits: return select_bit_move();
      case Op::kShl: return select_shift(ShiftOp::kShl);
      case Op::kShr: return select_shift(ShiftOp::kSar);
      case Op::kUshr: return select_shift(ShiftOp::kShr);
      case Op::kRotateLeft: return select_shift(ShiftOp::kRol);
      case Op::kMin: return select_extremum(Condition::kLess);
      case Op::kMax: return select_extremum(Condition::kGreater);
      case Op::kBitCount: return select_unary(Operation::kBitCount);
      case Op::kLeadingZeros: return select_unary(Operation::kLeadingZeros);
      case Op::kTrailingZeros: return select_unary(Operation::kTrailingZeros);
      case Op::kReverseBytes: return select_unary(Operation::kReverseBytes);
      case Op::kNeg: return select_unary(Operation::kNegate);
      case Op::kConvert: return select_convert_to_integer();
      case Op::kFloatToHalf: return select_unary(Operation::kFloatToHalf, 1);
      case Op::kZeroExtend:
        return select_extension(Operation::kZeroExtend, node_->input(0), Size::k32);
      case Op::kNarrow: return select_narrow();
      default: fatal("the backend cannot compile '{}'", name(node_->op));
    }
  }

  void select_floating() {
    switch (node_->op) {
      case Op::kAdd:
      case Op::kSub:
      case Op::kMul:
      case Op::kDiv: return select_float_binary();
      case Op::kMin:
      case Op::kMax: return select_float_extremum();
      case Op::kNeg:
      case Op::kAbs: return select_sign_bit();
      case Op::kFma: return select_fma();
      case Op::kSqrt: return select_unary(Operation::kSquareRoot);
      case Op::kHalfToFloat: return select_unary(Operation::kHalfToFloat);
      case Op::kRound: return select_unary(Operation::kRound);
      case Op::kConvert:
        return select_unary(is_floating(node_->input(0)->type) ? Operation::kFloatToFloat
                                                               : Operation::kIntToFloat);
      default: fatal("the backend cannot compile '{}' of floating point", name(node_->op));
    }
  }

  // --- Building

  Arithmetic& begin_arithmetic(Operation operation) {
    Arithmetic& instruction = begin<Arithmetic>(Opcode::kArithmetic, size_of(node_->type));
    instruction.operation = operation;
    return instruction;
  }

  AddressMode& begin_lea() { return begin(Opcode::kAddress, size_of(node_->type)).address; }

  // What can be an immediate or a memory operand comes second.
  std::pair<const Node*, const Node*> ordered_inputs() const {
    const Node* left = node_->input(0);
    const Node* right = node_->input(1);
    const bool is_in_order =
        !node_->has(kCommutative) || (!is_floating(node_->type) && is_immediate(right));
    if (!is_in_order && is_better_second(left, right)) return {right, left};
    return {left, right};
  }

  bool is_better_second(const Node* left, const Node* right) const {
    return left->has(kFloating) || (can_fold_whole(left) && !can_fold_whole(right));
  }

  void select_unary(Operation operation, uint8_t float_temps = 0) {
    const Node* value = node_->input(0);
    Arithmetic& instruction = begin_arithmetic(operation);
    instruction.source_size = size_of(value->type);
    instruction.float_temps = float_temps;
    instruction.inputs[0] = use(value);
    instruction.reusable_operands = is_floating(node_->type) == is_floating(value->type) ? 1 : 0;
    finish_with_result();
  }

  // --- Integers

  void select_add() {
    const auto [left, right] = ordered_inputs();
    if (!try_lea(left, right) && !try_lea(right, left)) select_alu(AluOp::kAdd);
  }

  // left + (x << n), and (x + y) + constant.
  bool try_lea(const Node* left, const Node* right) {
    const bool adds_constant = left->is_constant() && is_immediate(left);
    if (can_cover(right, Op::kShl) && right->input(1)->is_constant() &&
        static_cast<uint64_t>(right->input(1)->bits) <= raw(Scale::k8)) {
      AddressMode& address = begin_lea();
      if (adds_constant) {
        address.displacement = static_cast<int32_t>(left->bits);
      } else {
        address.base = use(left).operand;
      }
      address.index = use(right->input(0)).operand;
      address.scale = static_cast<Scale>(right->input(1)->bits);
    } else if (adds_constant && can_cover(right, Op::kAdd) && !right->input(1)->has(kFloating) &&
               !right->input(0)->is(Op::kLoad) && !right->input(1)->is(Op::kLoad)) {
      AddressMode& address = begin_lea();
      address.base = use(right->input(0)).operand;
      address.index = use(right->input(1)).operand;
      address.displacement = static_cast<int32_t>(left->bits);
    } else {
      return false;
    }
    finish_with_result();
    return true;
  }

  void select_and() {
    const auto [value, mask] = ordered_inputs();
    if (mask->is_constant(0xFF)) return select_extension(Operation::kZeroExtend, value, Size::k8);
    if (mask->is_constant(0xFFFF)) {
      return select_extension(Operation::kZeroExtend, value, Size::k16);
    }
    if (node_->type != Type::kLong || !mask->is_constant(0xFFFF'FFFF)) {
      return select_alu(AluOp::kAnd);
    }
    const bool is_of_int = value->is(Op::kConvert) && value->input(0)->type == Type::kInt;
    begin_arithmetic(is_of_int ? Operation::kZeroExtend : Operation::kTruncate).inputs[0] =
        use(is_of_int ? value->input(0) : value, Policy::kRegisterOrHome);
    finish_with_result();
  }

  void select_alu(AluOp op) {
    const auto [left, right] = ordered_inputs();
    const bool commutes = node_->has(kCommutative) && !can_fold_whole(right);
    Arithmetic& instruction = begin_arithmetic(Operation::kAlu);
    instruction.alu_op = op;
    instruction.inputs[0] =
        use(left, left->has(kFloating) ? Policy::kAnywhere : Policy::kRegisterOrHome);
    instruction.inputs[1] = use_any_or_immediate(right, commutes ? When::kEarly : When::kLate);
    instruction.reusable_operands = commutes ? static_cast<uint8_t>(operand_count()) : 1;
    finish_with_result();
  }

  bool try_update(Op op, const Node* load, const Node* other) override {
    const std::optional<AluOp> alu_op = alu_op_of(op);
    if (!alu_op) return false;
    Arithmetic& instruction = begin_arithmetic(Operation::kUpdate);
    instruction.size = size_of(load->access.kind);
    instruction.alu_op = *alu_op;
    instruction.inputs[0] = use_register_or_immediate(other);
    fold(load);
    finish();
    return true;
  }

  void select_multiply() {
    const auto [left, right] = ordered_inputs();
    if (right->is_constant()) return select_multiply_by(value_of(left), right->bits);
    const bool commutes = !can_fold_whole(right);
    Arithmetic& instruction = begin_arithmetic(Operation::kMultiply);
    instruction.inputs[0] = use(left, Policy::kRegisterOrHome);
    instruction.inputs[1] = use_any(right, commutes ? When::kEarly : When::kLate);
    instruction.reusable_operands = commutes ? 2 : 1;
    finish_with_result();
  }

  void select_multiply_by(lir::Value value, int64_t factor) {
    const auto bits = static_cast<uint64_t>(factor);
    if (std::has_single_bit(bits)) {
      begin_shift(ShiftOp::kShl, value, std::countr_zero(bits));
    } else if (factor == 3 || factor == 5 || factor == 9) {
      AddressMode& address = begin_lea();
      address.base = address.index = use(value).operand;
      address.scale = static_cast<Scale>(std::countr_zero(bits - 1));
    } else if (factor > 0 && std::has_single_bit(bits + 1)) {
      // A cycle quicker than the multiplier, which counts in the chain of a hash code.
      const lir::Value shifted = lowering_.temporary(lowered(node_->type));
      begin_shift(ShiftOp::kShl, value, std::countr_zero(bits + 1));
      finish(shifted);
      Arithmetic& instruction = begin_arithmetic(Operation::kAlu);
      instruction.alu_op = AluOp::kSub;
      instruction.inputs = {use(shifted), use(value, Policy::kRegisterOrHome, When::kLate)};
      instruction.reusable_operands = 1;
    } else {
      Arithmetic& instruction = begin_arithmetic(Operation::kMultiply);
      instruction.inputs[0] = use(value, Policy::kRegisterOrHome);
      if (fits_int32(factor)) {
        instruction.inputs[1] = Input::of_immediate(factor);
      } else {
        instruction.inputs[1] = use(lowering_.constant(Type::kLong, factor));
        instruction.reusable_operands = 2;
      }
    }
    finish_with_result();
  }

  void select_multiply_high() {
    const auto [left, right] = ordered_inputs();
    Arithmetic& instruction = begin_arithmetic(Operation::kMultiplyHigh);
    instruction.inputs[0] = use_in(x64::rax, right);
    instruction.inputs[1] = use(left, Policy::kRegisterOrHome, When::kLate);
    instruction.clobbers = lir::set_of(x64::rax, x64::rdx);
    instruction.fixed_result = lir::register_of(x64::rdx);
    finish_with_result();
  }

  void select_division() {
    const bool is_signed = node_->is(Op::kDiv) || node_->is(Op::kRem);
    const bool wants_quotient = node_->is(Op::kDiv) || node_->is(Op::kUnsignedDiv);
    const Node* dividend = node_->input(0);
    const Node* divisor = node_->input(1);
    const bool may_overflow =
        divisor->facts.min < 0 && divisor->facts.max >= -1 && dividend->facts.min < 0;
    Arithmetic& instruction = begin_arithmetic(!is_signed     ? Operation::kDivideUnsigned
                                               : may_overflow ? Operation::kDivide
                                                              : Operation::kDivideInRange);
    instruction.inputs[0] = use_in(x64::rax, dividend);
    instruction.inputs[1] = use(divisor, Policy::kRegister, When::kLate);
    instruction.clobbers = lir::set_of(x64::rax, x64::rdx);
    instruction.fixed_result = lir::register_of(wants_quotient ? x64::rax : x64::rdx);
    finish_with_result();
  }

  void begin_shift(ShiftOp op, lir::Value value, int64_t count) {
    Arithmetic& instruction = begin_arithmetic(Operation::kShift);
    instruction.shift_op = op;
    instruction.inputs = {use(value, Policy::kRegisterOrHome), Input::of_immediate(count)};
    instruction.reusable_operands = 1;
  }

  void select_shift(ShiftOp op) {
    const int64_t width_mask = is_wide(node_->type) ? 63 : 31;
    const Node* count = shift_count();
    if (count->is_constant()) {
      begin_shift(op, value_of(node_->input(0)), count->bits & width_mask);
      return finish_with_result();
    }
    const bool needs_cl = !cpu_.bmi2 || op == ShiftOp::kRol;
    Arithmetic& instruction =
        begin_arithmetic(needs_cl ? Operation::kShiftByCl : Operation::kShift);
    instruction.shift_op = op;
    if (needs_cl) {
      instruction.inputs[0] = use(node_->input(0), Policy::kRegisterOrHome);
      instruction.inputs[1] =
          use(count, Policy::kRegisterOrHome, When::kEarly, lir::register_of(x64::rcx));
      instruction.clobbers = lir::set_of(x64::rcx);
    } else {
      instruction.inputs[0] = use_any(node_->input(0));
      instruction.inputs[1] = use(count);
    }
    finish_with_result();
  }

  void select_bit_move() {
    begin_arithmetic(Operation::kMoveBits).inputs = {use(node_->input(0)), use(node_->input(1))};
    finish_with_result();
  }

  void select_extremum(Condition keeps_left) {
    Instruction& instruction = begin(Opcode::kSelect, size_of(node_->type));
    const Input left = use(node_->input(0));
    const Input right = use(node_->input(1), Policy::kRegisterOrHome);
    instruction.inputs = {left, right, left, right};
    instruction.test = {InputTest::Kind::kIntegers, keeps_left, instruction.size};
    instruction.reusable_operands = 2;
    finish_with_result();
  }

  // Memory is little-endian, so a narrower read of the same address gives the low bits.
  void select_extension(Operation operation, const Node* value, Size from) {
    Arithmetic& instruction = begin_arithmetic(operation);
    instruction.source_size = from;
    if (can_fold(value) && size_of(value->access.kind) >= from) {
      instruction.inputs[0] = fold(value);
    } else {
      instruction.inputs[0] = use(value, Policy::kRegisterOrHome);
      instruction.reusable_operands = from == Size::k32 ? 1 : 0;
    }
    finish_with_result();
  }

  void select_convert_to_integer() {
    const Node* value = node_->input(0);
    if (is_floating(value->type)) return select_unary(Operation::kFloatToInt);
    const Operation operation = node_->type == Type::kInt ? Operation::kTruncate
                                : value->facts.min >= 0   ? Operation::kZeroExtend
                                                          : Operation::kSignExtend;
    select_extension(operation, value, Size::k32);
  }

  void select_narrow() {
    const ValueKind kind = node_->narrow_kind;
    select_extension(kind == ValueKind::kChar ? Operation::kZeroExtend : Operation::kSignExtend,
                     node_->input(0), size_of(kind));
  }

  // --- Floating point

  void select_float_binary() {
    const auto [left, right] = ordered_inputs();
    const bool commutes = node_->has(kCommutative);
    const bool is_folded = can_fold_whole(right);
    Arithmetic& instruction = begin_arithmetic(Operation::kFloatBinary);
    instruction.inputs[0] = use(left);
    instruction.inputs[1] =
        use_any(right, cpu_.avx || commutes || is_folded ? When::kEarly : When::kLate);
    if (!cpu_.avx) instruction.reusable_operands = commutes && !is_folded ? 2 : 1;
    finish_with_result();
  }

  void select_float_extremum() {
    Arithmetic& instruction = begin_arithmetic(Operation::kFloatExtremum);
    instruction.inputs = {use(node_->input(0)), use(node_->input(1))};
    instruction.reusable_operands = 2;
    finish_with_result();
  }

  void select_sign_bit() {
    const int64_t sign = node_->type == Type::kDouble ? INT64_MIN : INT32_MIN;
    Arithmetic& instruction = begin_arithmetic(Operation::kSignBit);
    instruction.inputs[0] = use(node_->input(0));
    instruction.inputs[1] =
        use(lowering_.constant(node_->type, node_->is(Op::kAbs) ? ~sign : sign));
    instruction.reusable_operands = 1;
    finish_with_result();
  }

  void select_fma() {
    Arithmetic& instruction = begin_arithmetic(Operation::kFma);
    instruction.inputs[0] = use(node_->input(2), Policy::kRegisterOrHome);
    instruction.inputs[1] = use(node_->input(0), Policy::kRegister, When::kLate);
    instruction.inputs[2] = use_any(node_->input(1), When::kLate);
    instruction.reusable_operands = 1;
    finish_with_result();
  }

  // --- Comparisons

  void set_comparison(Condition condition, const Node* left, const Node* right) override {
    const bool floating = is_floating(left->type);
    if (floating ? misreads_nan(condition)
                 : !is_immediate(right) && is_better_second(left, right)) {
      std::swap(left, right);
      condition = swapped(condition);
    }
    Instruction& instruction = *current_;
    instruction.test.kind = floating ? InputTest::Kind::kFloats : InputTest::Kind::kIntegers;
    instruction.test.condition = condition;
    if (floating || !is_immediate(right)) {
      instruction.inputs[0] = use(left);
      instruction.inputs[1] = use_any(right);
    } else if (right->is_constant(0) && is_equality(condition) && can_cover(left, Op::kAnd)) {
      instruction.test.kind = InputTest::Kind::kBits;
      instruction.inputs[0] = use_any(left->input(0));
      instruction.inputs[1] = use_register_or_immediate(left->input(1));
    } else {
      const bool is_in_place = is_equality(condition) && can_compare_in_memory(left, right);
      if (is_in_place) instruction.test.size = size_of(left->access.kind);
      instruction.inputs[0] = is_in_place ? fold(left) : use_any(left);
      instruction.inputs[1] = immediate_of(right);
    }
  }

  // A NaN reads as "below and equal". So a test that a NaN fails must look for "above", and one
  // that it passes for "below".
  static bool misreads_nan(Condition condition) {
    return condition == Condition::kLess || condition == Condition::kLessEqual ||
           condition == Condition::kAbove || condition == Condition::kAboveEqual;
  }

  const x64::CpuFeatures& cpu_ = x64::cpu_features();
};

}  // namespace

std::unique_ptr<Selector> Selector::make(Lowering& lowering, const TargetDescription& target) {
  return std::make_unique<X64Selector>(lowering, target);
}

}  // namespace bromo::optimizer::machine
