// The patterns of AArch64: which nodes one instruction covers.
#include <bit>

#include "optimizer/backend/arm64/vector_selector.h"

namespace bromo::optimizer::machine {
namespace {

using arm64::AddOp;
using arm64::BitfieldOp;
using arm64::DivideOp;
using arm64::Extend;
using arm64::FloatOp;
using arm64::FloatUnaryOp;
using arm64::FusedOp;
using arm64::LogicOp;
using arm64::MultiplyOp;
using arm64::SelectOp;
using arm64::Shift;
using arm64::UnaryOp;

uint32_t width_of(const Node* node) { return is_wide(node->type) ? 64 : 32; }

// The bits of a constant, without the sign extension of an int.
uint64_t unsigned_bits(const Node* constant) {
  return static_cast<uint64_t>(constant->bits) & (UINT64_MAX >> (64 - width_of(constant)));
}

// The number of ones in a constant that has them all at its low end, or else 0.
uint8_t low_ones(const Node* node) {
  const bool is_mask = node->is_constant() && std::has_single_bit(unsigned_bits(node) + 1);
  return is_mask ? std::countr_one(unsigned_bits(node)) : 0;
}

bool widens_int(const Node* node) {
  return node->type == Type::kLong && (node->is(Op::kConvert) || node->is(Op::kZeroExtend)) &&
         node->input(0)->type == Type::kInt;
}
bool widens_with_zeros(const Node* node) {
  return widens_int(node) && (node->is(Op::kZeroExtend) || node->input(0)->facts.min >= 0);
}
bool truncates_long(const Node* node) {
  return node->type == Type::kInt && node->is(Op::kConvert) && node->input(0)->type == Type::kLong;
}

struct ConstantShift {
  Shift kind;
  uint8_t amount;
};

// What the node does to its first input.
std::optional<ConstantShift> constant_shift_in(const Node* node) {
  if (!(is_shift_or_rotation(node->op) || node->is(Op::kMul)) || !node->input(1)->is_constant())
    return std::nullopt;
  const uint64_t bits = unsigned_bits(node->input(1));
  const auto count = static_cast<uint8_t>(bits % width_of(node));
  switch (node->op) {
    case Op::kShl: return ConstantShift{Shift::kLsl, count};
    case Op::kShr: return ConstantShift{Shift::kAsr, count};
    case Op::kUshr: return ConstantShift{Shift::kLsr, count};
    case Op::kRotateLeft:
      return ConstantShift{Shift::kRor, static_cast<uint8_t>(-bits % width_of(node))};
    default:
      if (!std::has_single_bit(bits)) return std::nullopt;
      return ConstantShift{Shift::kLsl, static_cast<uint8_t>(std::countr_zero(bits))};
  }
}

// Likewise, for what an addition can do to its right operand.
std::optional<Extend> extension_in(const Node* node) {
  if (widens_int(node)) return node->is(Op::kConvert) ? Extend::kSxtw : Extend::kUxtw;
  if (node->is(Op::kNarrow)) {
    return node->narrow_kind == ValueKind::kByte    ? Extend::kSxtb
           : node->narrow_kind == ValueKind::kShort ? Extend::kSxth
                                                    : Extend::kUxth;
  }
  switch (node->is(Op::kAnd) ? low_ones(node->input(1)) : 0) {
    case 8: return Extend::kUxtb;
    case 16: return Extend::kUxth;
    case 32: return Extend::kUxtw;
    default: return std::nullopt;
  }
}

bool is_add_immediate(const Node* node) {
  return node->is_constant() && fits_int32(node->bits) &&
         arm64::is_add_immediate(std::abs(node->bits));
}
bool is_logic_immediate(const Node* node) {
  return node->is_constant() &&
         arm64::encode_logic_immediate(size_of(node->type), unsigned_bits(node)).has_value();
}

class Arm64Selector final : public VectorSelector {
 public:
  Arm64Selector(Lowering& lowering, const TargetDescription& target)
      : VectorSelector{lowering, target} {}

 private:
  // Each pattern leaves its last instruction unfinished.
  void select_arithmetic() override {
    is_floating(node_->type) ? select_floating() : select_integer();
    finish_with_result();
  }

  bool try_update(Op /*op*/, const Node* /*load*/, const Node* /*other*/) override { return false; }

  void select_integer() {
    const Node* first = node_->input(0);
    switch (node_->op) {
      case Op::kAdd: return select_sum(AddOp::kAdd, first, node_->input(1));
      case Op::kSub: return select_sum(AddOp::kSub, first, node_->input(1));
      case Op::kNeg: return select_sum(AddOp::kSub, nullptr, first);
      case Op::kAnd: return select_and();
      case Op::kOr: return select_logic(LogicOp::kOrr, LogicOp::kOrn);
      case Op::kXor: return select_logic(LogicOp::kEor, LogicOp::kEon);
      case Op::kMul: return select_multiply();
      case Op::kMulHigh: return begin_binary(MultiplyOp::kSmulh);
      case Op::kUnsignedMulHigh: return begin_binary(MultiplyOp::kUmulh);
      case Op::kDiv: return begin_binary(DivideOp::kSdiv);
      case Op::kUnsignedDiv: return begin_binary(DivideOp::kUdiv);
      case Op::kRem: return select_remainder(DivideOp::kSdiv);
      case Op::kUnsignedRem: return select_remainder(DivideOp::kUdiv);
      case Op::kShl: return select_shift(Shift::kLsl);
      case Op::kShr: return select_shift(Shift::kAsr);
      case Op::kUshr: return select_shift(Shift::kLsr);
      case Op::kRotateLeft: return select_shift(Shift::kRor);
      case Op::kMin: return select_extremum(Condition::kLess);
      case Op::kMax: return select_extremum(Condition::kGreater);
      case Op::kBitCount: return begin_unary(Conversion::kBitCount);
      case Op::kLeadingZeros: return begin_unary(UnaryOp::kClz);
      case Op::kTrailingZeros: {
        begin_unary(UnaryOp::kRbit);
        const lir::Value reversed = finish_temporary(first->type);
        begin_operation(UnaryOp::kClz).inputs[0] = use(reversed);
        arithmetic().source_size = size_of(first->type);
        return;
      }
      case Op::kReverseBytes:
        return begin_unary(is_wide(node_->type) ? UnaryOp::kRev64 : UnaryOp::kRev32);
      case Op::kFloatToHalf: return begin_unary(Conversion::kFloatToHalf);
      case Op::kNarrow:
        return select_extension(node_->narrow_kind != ValueKind::kChar, first,
                                size_of(node_->narrow_kind));
      case Op::kZeroExtend:
      case Op::kConvert:
        if (is_floating(first->type)) return begin_unary(arm64::ToIntegerOp::kFcvtzs);
        return select_extension(widens_int(node_) && !widens_with_zeros(node_), first, Size::k32);
      default: fatal("the backend cannot compile '{}'", name(node_->op));
    }
  }

  void select_floating() {
    switch (node_->op) {
      case Op::kAdd: return begin_binary(FloatOp::kFadd);
      case Op::kSub: return begin_binary(FloatOp::kFsub);
      case Op::kMul: return begin_binary(FloatOp::kFmul);
      case Op::kDiv: return begin_binary(FloatOp::kFdiv);
      case Op::kMin: return begin_binary(FloatOp::kFmin);
      case Op::kMax: return begin_binary(FloatOp::kFmax);
      case Op::kNeg: return begin_unary(FloatUnaryOp::kFneg);
      case Op::kAbs: return begin_unary(FloatUnaryOp::kFabs);
      case Op::kSqrt: return begin_unary(FloatUnaryOp::kFsqrt);
      case Op::kFma: return select_fma();
      case Op::kHalfToFloat: return begin_unary(Conversion::kHalfToFloat);
      case Op::kRound:
        return begin_unary(node_->rounding == Rounding::kDown ? FloatUnaryOp::kFrintm
                           : node_->rounding == Rounding::kUp ? FloatUnaryOp::kFrintp
                                                              : FloatUnaryOp::kFrintn);
      case Op::kConvert:
        if (!is_floating(node_->input(0)->type)) return begin_unary(Conversion::kIntToFloat);
        return begin_unary(is_wide(node_->type) ? FloatUnaryOp::kFcvtToDouble
                                                : FloatUnaryOp::kFcvtToSingle);
      default: fatal("the backend cannot compile '{}' of floating point", name(node_->op));
    }
  }

  // --- Building

  Arithmetic& arithmetic() { return static_cast<Arithmetic&>(*current_); }

  Arithmetic& begin_operation(const Arithmetic::Operation& operation) {
    Arithmetic& instruction = begin<Arithmetic>(Opcode::kArithmetic, size_of(node_->type));
    instruction.operation = operation;
    return instruction;
  }

  void begin_unary(const Arithmetic::Operation& operation) {
    begin_operation(operation).inputs[0] = read(node_->input(0));
    arithmetic().source_size = size_of(node_->input(0)->type);
  }

  void begin_binary(const Arithmetic::Operation& operation) {
    begin_operation(operation).inputs = {read(node_->input(0)), read(node_->input(1))};
  }

  lir::Value finish_temporary(Type type) {
    finish(lowering_.temporary(lowered(type)));
    return current_->result;
  }

  // For an operand that the instruction reads at the node's own size. An int has zeros above it in
  // its register, and is the low half of a long's.
  Input read(const Node* node) {
    return use(widens_with_zeros(node) || truncates_long(node) ? node->input(0) : node);
  }
  // Null stands for zero.
  Input read_or_zero(const Node* node) {
    return node == nullptr || node->is_constant(0) ? Input{} : read(node);
  }

  bool is_covered(const Node* node) const { return lowering_.can_cover(*node_, node); }
  bool is_covered_not(const Node* node) const {
    return can_cover(node, Op::kXor) && node->input(1)->is_constant(-1);
  }

  // --- Operands that are shifted or extended on the way

  std::optional<ConstantShift> covered_shift(const Node* node, bool takes_rotation) const {
    const auto shift = is_covered(node) ? constant_shift_in(node) : std::nullopt;
    return shift && (takes_rotation || shift->kind != Shift::kRor) ? shift : std::nullopt;
  }

  // `read` adds zeros for nothing.
  std::optional<Extend> covered_extension(const Node* node) const {
    const auto extension = is_covered(node) ? extension_in(node) : std::nullopt;
    return extension && !widens_with_zeros(node) ? extension : std::nullopt;
  }

  void set_shifted_right(const Node* right, bool takes_rotation) {
    if (const auto shift = covered_shift(right, takes_rotation)) {
      arithmetic().adjustment = shift->kind;
      arithmetic().amount = shift->amount;
      right = right->input(0);
    }
    current_->inputs[1] = read(right);
  }

  bool try_extended_right(const Node* right) {
    constexpr uint8_t kLongestShift = 4;
    const auto shift = covered_shift(right, false);
    if (shift && (shift->kind != Shift::kLsl || shift->amount > kLongestShift)) return false;
    const Node* extended = shift ? right->input(0) : right;
    const auto extension = covered_extension(extended);
    if (!extension) return false;
    arithmetic().adjustment = *extension;
    arithmetic().amount = shift ? shift->amount : 0;
    // No extension reads more than an int.
    const Node* source = extended->input(0);
    current_->inputs[1] = widens_int(source) ? use(source->input(0)) : read(source);
    return true;
  }

  // --- Integers

  bool is_covered_product(const Node* node) const {
    return can_cover(node, Op::kMul) && !constant_shift_in(node);
  }
  bool folds_into_sum(const Node* node) const {
    return is_covered_product(node) || covered_shift(node, false) || covered_extension(node);
  }

  void select_sum(AddOp op, const Node* left, const Node* right) {
    if (left != nullptr && is_add_immediate(right)) {
      const bool adds = (op == AddOp::kAdd) == (right->bits >= 0);
      begin_operation(adds ? AddOp::kAdd : AddOp::kSub).inputs[0] = read(left);
      arithmetic().immediate = std::abs(right->bits);
      return;
    }
    if (op == AddOp::kAdd && folds_into_sum(left) && !is_covered_product(right) &&
        (is_covered_product(left) || !folds_into_sum(right))) {
      std::swap(left, right);
    }
    if (is_covered_product(right)) return begin_product(right, op == AddOp::kSub, left);
    const Input first = begin_operation(op).inputs[0] = read_or_zero(left);
    if (!first.is_operand() || !try_extended_right(right)) set_shifted_right(right, false);
  }

  // The product of two ints as longs takes them as they are.
  void begin_product(const Node* product, bool is_subtracted, const Node* addend) {
    const Node* left = product->input(0);
    const Node* right = product->input(1);
    const auto is_signed_int = [](const Node* node) {
      return node->is_constant() ? fits_int32(node->bits)
                                 : widens_int(node) && node->is(Op::kConvert);
    };
    const auto low_half = [&](const Node* node) {
      return use(node->is_constant() ? node : node->input(0));
    };
    if (is_wide(product->type) && is_signed_int(left) && is_signed_int(right)) {
      begin_operation(is_subtracted ? MultiplyOp::kSmsubl : MultiplyOp::kSmaddl).inputs = {
          low_half(left), low_half(right), read_or_zero(addend)};
    } else {
      begin_operation(is_subtracted ? MultiplyOp::kMsub : MultiplyOp::kMadd).inputs = {
          read(left), read(right), read_or_zero(addend)};
    }
  }

  void select_multiply() {
    const Node* factor = node_->input(1);
    if (constant_shift_in(node_)) return select_shift(Shift::kLsl);
    if (!factor->is_constant() || !std::has_single_bit(unsigned_bits(factor) - 1)) {
      return begin_product(node_, false, nullptr);
    }
    Arithmetic& instruction = begin_operation(AddOp::kAdd);
    instruction.inputs[0] = instruction.inputs[1] = read(node_->input(0));
    instruction.amount = std::countr_zero(unsigned_bits(factor) - 1);
  }

  void select_remainder(DivideOp op) {
    begin_binary(op);
    const lir::Value quotient = finish_temporary(node_->type);
    begin_operation(MultiplyOp::kMsub).inputs = {use(quotient), read(node_->input(1)),
                                                 read(node_->input(0))};
  }

  void select_and() {
    const Node* value = node_->input(0);
    const uint8_t width = low_ones(node_->input(1));
    if (width == 8 || width == 16 || width == 32) {
      const auto size = static_cast<Size>(std::countr_zero(width / 8U));
      if (widens_int(value) && is_covered(value))
        return select_extension(false, value->input(0), size);
      if (can_fold(value)) return select_extension(false, value, size);
    }
    const auto shift = width == 0 ? std::nullopt : covered_shift(value, false);
    if (!shift || shift->kind == Shift::kLsl || shift->amount + width > width_of(node_))
      return select_logic(LogicOp::kAnd, LogicOp::kBic);
    begin_operation(BitField{BitfieldOp::kUbfm, false, shift->amount, width}).inputs[0] =
        read(value->input(0));
  }

  void select_logic(LogicOp op, LogicOp inverting) {
    const Node* left = node_->input(0);
    const Node* right = node_->input(1);
    if (is_logic_immediate(right)) {
      begin_operation(op).inputs[0] = read(left);
      arithmetic().immediate = static_cast<int64_t>(unsigned_bits(right));
    } else if (op == LogicOp::kEor && right->is_constant(-1)) {
      begin_operation(LogicOp::kOrn);
      set_shifted_right(left, true);
    } else {
      if (!is_covered_not(right) && (is_covered_not(left) || !covered_shift(right, true)))
        std::swap(left, right);
      const bool inverts = is_covered_not(right);
      begin_operation(inverts ? inverting : op).inputs[0] = read(left);
      set_shifted_right(inverts ? right->input(0) : right, true);
    }
  }

  void select_shift(Shift kind) {
    const Node* value = node_->input(0);
    if (const auto shift = constant_shift_in(node_)) {
      if (kind == Shift::kLsl && try_insert_in_zeros(value, shift->amount)) return;
      begin_operation(kind).inputs[0] = read(value);
      arithmetic().immediate = shift->amount;
      return;
    }
    // Rotation is only to the right.
    const Node* count = shift_count();
    if (kind != Shift::kRor || count->is(Op::kNeg)) {
      begin_operation(kind).inputs = {read(value),
                                      read(kind == Shift::kRor ? count->input(0) : count)};
      return;
    }
    begin_operation(AddOp::kSub).inputs[1] = read(count);
    current_->size = Size::k32;
    const lir::Value negated = finish_temporary(Type::kInt);
    begin_operation(kind).inputs = {read(value), use(negated)};
  }

  // For a shift to the left of some low bits.
  bool try_insert_in_zeros(const Node* value, uint8_t lowest) {
    const bool is_signed = widens_int(value) && !widens_with_zeros(value);
    const uint32_t width = is_signed                    ? 32
                           : can_cover(value, Op::kAnd) ? low_ones(value->input(1))
                                                        : 0;
    if (width == 0) return false;
    const auto kept = static_cast<uint8_t>(std::min(width, width_of(node_) - lowest));
    begin_operation(BitField{is_signed ? BitfieldOp::kSbfm : BitfieldOp::kUbfm, true, lowest, kept})
        .inputs[0] = read(value->input(0));
    return true;
  }

  // A load may do it, since the low bytes come first.
  void select_extension(bool is_signed, const Node* value, Size from) {
    const bool is_folded = can_fold(value) && size_of(value->access.kind) >= from;
    const bool drops_half = !is_signed && is_wide(value->type) && from == Size::k32;
    Arithmetic& instruction = begin_operation(is_signed    ? Conversion::kSignExtend
                                              : drops_half ? Conversion::kTruncate
                                                           : Conversion::kZeroExtend);
    instruction.source_size = from;
    // An extension of fewer than 32 bits needs no zeros above them.
    instruction.inputs[0] = is_folded                       ? fold(value)
                            : is_signed || from < Size::k32 ? read(value)
                                                            : use(value);
    instruction.reusable_operands = is_folded ? 0 : 1;
  }

  // --- Floating point

  void select_fma() {
    bool subtracts = false;
    const auto factor = [&](const Node* node) {
      subtracts ^= node->is(Op::kNeg);
      return use(node->is(Op::kNeg) ? node->input(0) : node);
    };
    begin_operation(FusedOp::kFmadd).inputs = {factor(node_->input(0)), factor(node_->input(1)),
                                               use(node_->input(2))};
    if (subtracts) arithmetic().operation = FusedOp::kFmsub;
  }

  // --- Comparisons, and what they select

  void set_comparison(Condition condition, const Node* left, const Node* right) override {
    if (left->has(kFloating) && !right->is_constant()) {
      std::swap(left, right);
      condition = swapped(condition);
    }
    Instruction& instruction = *current_;
    const bool floating = is_floating(left->type);
    instruction.test = {floating ? InputTest::Kind::kFloats : InputTest::Kind::kIntegers, condition,
                        size_of(left->type)};
    bool takes_immediate = floating ? right->is_constant(0) : is_add_immediate(right);
    if (right->is_constant(0) && is_equality(condition) && can_cover(left, Op::kAnd)) {
      instruction.test.kind = InputTest::Kind::kBits;
      right = left->input(1);
      left = left->input(0);
      takes_immediate = is_logic_immediate(right) && is_immediate(right);
    }
    instruction.inputs[0] = read(left);
    instruction.inputs[1] = takes_immediate ? immediate_of(right) : read(right);
  }

  void select_extremum(Condition keeps_left) {
    begin_operation(SelectOp::kCsel);
    set_comparison(keeps_left, node_->input(0), node_->input(1));
    current_->inputs[2] = read_or_zero(node_->input(0));
    current_->inputs[3] = read_or_zero(node_->input(1));
  }

  // The instruction that makes `otherwise` itself, and from what. Null stands for zero.
  std::pair<SelectOp, const Node*> selection_of(const Node* otherwise) const {
    if (otherwise->is_constant(1)) return {SelectOp::kCsinc, nullptr};
    if (otherwise->is_constant(-1)) return {SelectOp::kCsinv, nullptr};
    if (can_cover(otherwise, Op::kAdd) && otherwise->input(1)->is_constant(1))
      return {SelectOp::kCsinc, otherwise->input(0)};
    if (can_cover(otherwise, Op::kNeg)) return {SelectOp::kCsneg, otherwise->input(0)};
    if (is_covered_not(otherwise)) return {SelectOp::kCsinv, otherwise->input(0)};
    return {SelectOp::kCsel, otherwise};
  }

  bool try_select(Test test, const Node* if_true, const Node* if_false) override {
    if (selection_of(if_false).first == SelectOp::kCsel) {
      std::swap(if_true, if_false);
      test = !test;
    }
    const auto [op, otherwise] = selection_of(if_false);
    begin_operation(op);
    set_comparison(test.condition, test.left, test.right);
    current_->inputs[2] = read_or_zero(if_true);
    current_->inputs[3] = read_or_zero(otherwise);
    finish_with_result();
    return true;
  }
};

}  // namespace

std::unique_ptr<Selector> Selector::make(Lowering& lowering, const TargetDescription& target) {
  return std::make_unique<Arm64Selector>(lowering, target);
}

}  // namespace bromo::optimizer::machine
