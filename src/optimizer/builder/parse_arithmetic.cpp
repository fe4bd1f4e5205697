// Constants, arithmetic, conversions and comparisons.
#include <bit>

#include "codegen/sequences/float_remainder.h"
#include "optimizer/builder/parser.h"
#include "runtime/entry_points.h"
#include "target/target_description.h"

namespace bromo::optimizer {
namespace {

const Function kDoubleRemainder{"drem", address_of(codegen::remainder_of_doubles), {}};
const Function kThrowDivideByZero{"throw_divide_by_zero", address_of(runtime::throw_divide_by_zero),
                                  kAllEffects};

}  // namespace

void Parser::parse_constant(Instruction instruction) {
  using enum Opcode;
  std::optional<JavaValue> value;
  switch (instruction.opcode()) {
    case kAconstNull: return frame_.push(graph_.null());
    case kLconst0: value = int64_t{0}; break;
    case kLconst1: value = int64_t{1}; break;
    case kFconst0: value = 0.0F; break;
    case kFconst1: value = 1.0F; break;
    case kFconst2: value = 2.0F; break;
    case kDconst0: value = 0.0; break;
    case kDconst1: value = 1.0; break;
    case kLdc:
    case kLdcW:
    case kLdc2W: value = compilation.view.load_constant(method_, instruction.pool_index()); break;
    default: return frame_.push(graph_.int_constant(instruction.int_constant()));
  }
  if (!value) return deoptimize(DeoptReason::kUnresolved);
  frame_.push(value->kind() == ValueKind::kReference
                  ? compilation.constants.node_of(value->as_handle().peek())
                  : graph_.constant(type_of(value->kind()), value->as_long()));
}

// A remainder is exact, so doubles serve for floats too. The rounded quotient of the magnitudes is
// never too small, so if the rest that it leaves is not negative, that rest is the remainder.
Node* Parser::parse_float_remainder(Node* left, Node* right) {
  const Type type = left->type;
  left = ir_.convert(Type::kDouble, left);
  right = ir_.convert(Type::kDouble, right);
  const auto by_library = [&] { return call_leaf(kDoubleRemainder, Type::kDouble, {left, right}); };
  if (!target_description().has_fused_multiply_add) return ir_.convert(type, by_library());

  const auto constant = [&](double value) {
    return graph_.constant(Type::kDouble, std::bit_cast<int64_t>(value));
  };
  const auto bits_of = [&](Node* value) { return ir_.unary(Op::kBitCast, Type::kLong, value); };
  Node* dividend = ir_.unary(Op::kAbs, Type::kDouble, left);
  Node* divisor = ir_.unary(Op::kAbs, Type::kDouble, right);
  Node* quotient =
      graph_.new_node(Op::kRound, Type::kDouble, {ir_.binary(Op::kDiv, dividend, divisor)});
  quotient->rounding = Rounding::kDown;
  quotient = ir_.emit(quotient);
  Node* rest = ir_.emit(graph_.new_node(
      Op::kFma, Type::kDouble, {quotient, ir_.unary(Op::kNeg, Type::kDouble, divisor), dividend}));

  ArenaVector<Exit> others{graph_.arena};
  ir_.divert_unless({Condition::kLess, quotient, constant(0x1p52)}, 0.99F, others);
  ir_.divert_unless({Condition::kGreaterEqual, rest, constant(0)}, 0.99F, others);
  Node* sign = ir_.binary_constant(Op::kAnd, bits_of(left), INT64_MIN);
  Node* quick = ir_.unary(Op::kBitCast, Type::kDouble, ir_.binary(Op::kOr, bits_of(rest), sign));
  return ir_.convert(type, ir_.join_with_others(quick, others, by_library));
}

Node* Parser::parse_division(Op op, Node* left, Node* right) {
  if (is_integral(left->type)) {
    check({Condition::kNotEqual, right, graph_.constant(right->type, 0)},
          DeoptReason::kDivideByZero, kThrowDivideByZero);
  } else if (op == Op::kRem) {
    return parse_float_remainder(left, right);
  }
  return ir_.is_live() ? ir_.binary(op, left, right) : left;
}

Node* Parser::parse_comparison(Node* left, Node* right, int32_t unordered_result) {
  Node* compare = graph_.new_node(Op::kCompare, Type::kInt, {left, right});
  compare->unordered_result = unordered_result;
  return ir_.emit(compare);
}

Node* Parser::parse_arithmetic(Opcode opcode) {
  using enum Opcode;
  Node* right = frame_.pop();
  // clang-format off
  switch (opcode) {
    case kIneg: case kLneg: case kFneg: case kDneg: return ir_.unary(Op::kNeg, right->type, right);
    case kL2i: case kF2i: case kD2i: return ir_.convert(Type::kInt, right);
    case kI2l: case kF2l: case kD2l: return ir_.convert(Type::kLong, right);
    case kI2f: case kL2f: case kD2f: return ir_.convert(Type::kFloat, right);
    case kI2d: case kL2d: case kF2d: return ir_.convert(Type::kDouble, right);
    case kI2b: return ir_.narrow(ValueKind::kByte, right);
    case kI2c: return ir_.narrow(ValueKind::kChar, right);
    case kI2s: return ir_.narrow(ValueKind::kShort, right);
    case kIadd: case kLadd: case kFadd: case kDadd: return ir_.binary(Op::kAdd, frame_.pop(), right);
    case kIsub: case kLsub: case kFsub: case kDsub: return ir_.binary(Op::kSub, frame_.pop(), right);
    case kImul: case kLmul: case kFmul: case kDmul: return ir_.binary(Op::kMul, frame_.pop(), right);
    case kIdiv: case kLdiv: case kFdiv: case kDdiv: return parse_division(Op::kDiv, frame_.pop(), right);
    case kIrem: case kLrem: case kFrem: case kDrem: return parse_division(Op::kRem, frame_.pop(), right);
    case kIshl: case kLshl: return ir_.binary(Op::kShl, frame_.pop(), right);
    case kIshr: case kLshr: return ir_.binary(Op::kShr, frame_.pop(), right);
    case kIushr: case kLushr: return ir_.binary(Op::kUshr, frame_.pop(), right);
    case kIand: case kLand: return ir_.binary(Op::kAnd, frame_.pop(), right);
    case kIor: case kLor: return ir_.binary(Op::kOr, frame_.pop(), right);
    case kIxor: case kLxor: return ir_.binary(Op::kXor, frame_.pop(), right);
    case kFcmpl: case kDcmpl: return parse_comparison(frame_.pop(), right, -1);
    case kLcmp: case kFcmpg: case kDcmpg: return parse_comparison(frame_.pop(), right, 1);
    default: fatal("the optimizer does not know {}", name(opcode));
  }
  // clang-format on
}

}  // namespace bromo::optimizer
