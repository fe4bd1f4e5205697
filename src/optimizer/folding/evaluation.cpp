// The values of operations on constants.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "optimizer/folding/folding.h"

namespace bromo::optimizer {
namespace {

double float_value(const Node* constant) {
  if (constant->type == Type::kDouble) return std::bit_cast<double>(constant->bits);
  return std::bit_cast<float>(static_cast<int32_t>(constant->bits));
}

template <typename Number>
Node* float_constant(Graph& graph, Type type, Number value) {
  return graph.constant(type, type == Type::kDouble
                                  ? std::bit_cast<int64_t>(static_cast<double>(value))
                                  : std::bit_cast<int32_t>(static_cast<float>(value)));
}

template <typename Integer>
Integer saturated(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  if (value <= static_cast<double>(Limits::min())) return Limits::min();
  return value >= static_cast<double>(Limits::max()) ? Limits::max() : static_cast<Integer>(value);
}

template <typename Signed>
std::optional<int64_t> evaluate_integers(const Node& node, Signed a, Signed b) {
  using Unsigned = std::make_unsigned_t<Signed>;
  const auto x = static_cast<Unsigned>(a);
  const auto y = static_cast<Unsigned>(b);
  const auto count = static_cast<int>(y % (sizeof(Signed) * 8));
  if (node.has(kRepeatable) && b == 0) return std::nullopt;
  switch (node.op) {
    case Op::kAdd: return x + y;
    case Op::kSub: return x - y;
    case Op::kMul: return x * y;
    case Op::kNeg: return 0 - x;
    case Op::kDiv: return b == -1 ? 0 - x : static_cast<Unsigned>(a / b);
    case Op::kRem: return b == -1 ? 0 : a % b;
    case Op::kUnsignedDiv: return x / y;
    case Op::kUnsignedRem: return x % y;
    case Op::kMulHigh: return static_cast<int64_t>((static_cast<__int128>(a) * b) >> 64);
    case Op::kUnsignedMulHigh: return static_cast<int64_t>((static_cast<__uint128_t>(x) * y) >> 64);
    case Op::kAnd: return x & y;
    case Op::kOr: return x | y;
    case Op::kXor: return x ^ y;
    case Op::kShl: return x << count;
    case Op::kShr: return a >> count;
    case Op::kUshr: return x >> count;
    case Op::kRotateLeft: return std::rotl(x, count);
    case Op::kMin: return std::min(a, b);
    case Op::kMax: return std::max(a, b);
    case Op::kBitCount: return std::popcount(x);
    case Op::kLeadingZeros: return std::countl_zero(x);
    case Op::kTrailingZeros: return std::countr_zero(x);
    case Op::kReverseBytes: return __builtin_bswap64(x) >> (64 - sizeof(Signed) * 8);
    case Op::kReverseBits: return __builtin_bitreverse64(x) >> (64 - sizeof(Signed) * 8);
    case Op::kCompare: return static_cast<int>(a > b) - static_cast<int>(a < b);
    case Op::kConvert: return a;
    case Op::kZeroExtend: return x;
    case Op::kNarrow:
      if (node.narrow_kind == ValueKind::kByte) return static_cast<int8_t>(x);
      return node.narrow_kind == ValueKind::kChar ? static_cast<uint16_t>(x)
                                                  : static_cast<int16_t>(x);
    default: return std::nullopt;
  }
}

// A float's operations are exact in a double, or round twice to the same result.
Node* evaluate_floats(Graph& graph, const Node& node, double a, double b) {
  const Type type = node.type;
  if (node.is(Op::kCompare)) {
    return graph.int_constant(std::isunordered(a, b)
                                  ? node.unordered_result
                                  : static_cast<int>(a > b) - static_cast<int>(a < b));
  }
  if (type == Type::kInt) return graph.int_constant(saturated<int32_t>(a));
  if (type == Type::kLong) return graph.long_constant(saturated<int64_t>(a));
  // The processor decides the bits of a NaN.
  if (std::isunordered(a, b)) return nullptr;
  switch (node.op) {
    case Op::kAdd: return float_constant(graph, type, a + b);
    case Op::kSub: return float_constant(graph, type, a - b);
    case Op::kMul: return float_constant(graph, type, a * b);
    case Op::kDiv: return b == 0 ? nullptr : float_constant(graph, type, a / b);
    case Op::kNeg: return float_constant(graph, type, -a);
    case Op::kAbs: return float_constant(graph, type, std::fabs(a));
    case Op::kSqrt: return a < 0 ? nullptr : float_constant(graph, type, std::sqrt(a));
    case Op::kConvert: return float_constant(graph, type, a);
    default: return nullptr;
  }
}

}  // namespace

Node* evaluate(Graph& graph, const Node& node) {
  const Node* left = node.input(0);
  const Node* right = node.inputs.back();
  if (node.is(Op::kBitCast)) return graph.constant(node.type, left->bits);
  if (node.is(Op::kHalfToFloat) || node.is(Op::kFloatToHalf)) return nullptr;
  if (is_floating(left->type))
    return evaluate_floats(graph, node, float_value(left), float_value(right));
  if (is_floating(node.type)) return float_constant(graph, node.type, left->bits);
  const std::optional<int64_t> result =
      left->type == Type::kLong ? evaluate_integers(node, left->bits, right->bits)
                                : evaluate_integers(node, static_cast<int32_t>(left->bits),
                                                    static_cast<int32_t>(right->bits));
  return result ? graph.constant(node.type, *result) : nullptr;
}

bool compare_floats(Test test) {
  const double a = float_value(test.left);
  const double b = float_value(test.right);
  switch (test.condition) {
    case Condition::kEqual: return a == b;
    case Condition::kLess: return a < b;
    case Condition::kLessEqual: return a <= b;
    case Condition::kGreater: return a > b;
    case Condition::kGreaterEqual: return a >= b;
    default: return !compare_floats(!test);
  }
}

}  // namespace bromo::optimizer
