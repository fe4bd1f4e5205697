// Algebraic identities. An identity may rely on what is known at the emitter's position, as it only
// ever replaces a value there.
#include "optimizer/folding/folding.h"

#include <algorithm>
#include <bit>

namespace bromo::optimizer {
namespace {

int width_of(const Node* value) { return value->type == Type::kInt ? 32 : 64; }

// The exponent of a constant that is a power of two, or else -1.
int power_of_two(const Node* value) {
  const auto bits = static_cast<uint64_t>(value->bits);
  return value->is_constant() && value->bits > 0 && std::has_single_bit(bits)
             ? std::countr_zero(bits)
             : -1;
}

bool is_with_constant(const Node* value, Op op) {
  return value->is(op) && value->input(1)->is_constant();
}

// How many of the value's lowest bits are sure to be zero.
int64_t low_zero_bits(const Node* value) {
  if (value->is_constant()) return std::countr_zero(static_cast<uint32_t>(value->bits));
  return is_with_constant(value, Op::kShl) ? value->input(1)->bits : 0;
}

bool is_widened_int(const Node* value) {
  return value->is(Op::kConvert) && value->type == Type::kLong &&
         value->input(0)->type == Type::kInt;
}

bool is_mirror_load(const Node* value) {
  return value->is(Op::kLoad) && value->access == kMirrorOfClass;
}

// `(x op c) op d` is `x op (c op d)`.
Node* reassociate(Emitter& emitter, const Node* node) {
  Node* inner = node->input(0);
  if (!node->input(1)->is_constant() || !is_with_constant(inner, node->op)) return nullptr;
  return emitter.binary(node->op, inner->input(0),
                        emitter.binary(node->op, inner->input(1), node->input(1)));
}

Node* fold_add(Emitter& emitter, Node* node) {
  Node* left = node->input(0);
  Node* right = node->input(1);
  if (right->is_constant(0)) return left;
  if (left->is(Op::kSub) && left->input(1) == right) return left->input(0);
  if (right->is(Op::kSub) && right->input(1) == left) return right->input(0);
  return reassociate(emitter, node);
}

Node* fold_sub(Emitter& emitter, Node* left, Node* right) {
  if (left == right) return emitter.graph.constant(left->type, 0);
  if (right->is_constant())
    return emitter.binary(Op::kAdd, left, emitter.unary(Op::kNeg, right->type, right));
  if (left->is_constant(0)) return emitter.unary(Op::kNeg, right->type, right);
  if (left->is(Op::kAdd) && left->input(0) == right) return left->input(1);
  if (left->is(Op::kAdd) && left->input(1) == right) return left->input(0);
  return nullptr;
}

Node* fold_mul(Emitter& emitter, Node* node) {
  Node* left = node->input(0);
  Node* right = node->input(1);
  if (right->is_constant(-1)) return emitter.unary(Op::kNeg, node->type, left);
  if (power_of_two(right) >= 0) return emitter.binary_constant(Op::kShl, left, power_of_two(right));
  return reassociate(emitter, node);
}

Node* fold_division(Emitter& emitter, Node* node) {
  Node* left = node->input(0);
  Node* right = node->input(1);
  const bool is_signed = node->is(Op::kDiv) || node->is(Op::kRem);
  const bool is_quotient = node->is(Op::kDiv) || node->is(Op::kUnsignedDiv);
  if (is_signed && (right->is_constant(1) || right->is_constant(-1))) {
    return is_quotient ? emitter.binary(Op::kMul, left, right)
                       : emitter.graph.constant(node->type, 0);
  }
  if (power_of_two(right) < 0 || (is_signed && emitter.facts_of(left).min < 0)) return nullptr;
  return is_quotient ? emitter.binary_constant(Op::kUshr, left, power_of_two(right))
                     : emitter.binary_constant(Op::kAnd, left, right->bits - 1);
}

Node* fold_and(Emitter& emitter, Node* node) {
  Node* left = node->input(0);
  Node* right = node->input(1);
  if (left == right || right->is_constant(-1)) return left;
  if (!right->is_constant()) return nullptr;
  if (right->bits == UINT32_MAX && is_widened_int(left)) {
    return emitter.unary(Op::kZeroExtend, Type::kLong, left->input(0));
  }
  const Facts facts = emitter.facts_of(left);
  if (facts.min >= 0) {
    const uint64_t possible = (uint64_t{1} << std::bit_width(static_cast<uint64_t>(facts.max))) - 1;
    if ((possible & ~static_cast<uint64_t>(right->bits)) == 0) return left;
  }
  // These identities remove the alignment checks of scaled offsets.
  const auto is_aligned = [&](const Node* value) {
    return right->bits >= 0 && (right->bits >> low_zero_bits(value)) == 0;
  };
  if (is_aligned(left)) return emitter.graph.constant(node->type, 0);
  if (left->is(Op::kAdd) || left->is(Op::kOr)) {
    if (is_aligned(left->input(0))) return emitter.binary(Op::kAnd, left->input(1), right);
    if (is_aligned(left->input(1))) return emitter.binary(Op::kAnd, left->input(0), right);
  }
  return reassociate(emitter, node);
}

Node* fold_or(Emitter& emitter, Node* node) {
  Node* left = node->input(0);
  Node* right = node->input(1);
  if (right->is_constant(0)) return left;
  if (left == right) return node->is(Op::kOr) ? left : emitter.graph.constant(node->type, 0);
  if (left->is(Op::kUshr)) std::swap(left, right);
  if (is_with_constant(left, Op::kShl) && is_with_constant(right, Op::kUshr) &&
      left->input(0) == right->input(0) &&
      left->input(1)->bits + right->input(1)->bits == width_of(node)) {
    return emitter.binary(Op::kRotateLeft, left->input(0), left->input(1));
  }
  return reassociate(emitter, node);
}

Node* fold_shift(Emitter& emitter, Node* node) {
  Node* value = node->input(0);
  Node* count = node->input(1);
  const int64_t mask = width_of(node) - 1;
  if (value->is_constant(0)) return value;
  if (is_with_constant(count, Op::kAnd) && (count->input(1)->bits & mask) == mask) {
    return emitter.binary(node->op, value, count->input(0));
  }
  if (!count->is_constant()) return nullptr;
  if (count->bits == 0) return value;
  if ((count->bits & mask) != count->bits)
    return emitter.binary_constant(node->op, value, count->bits & mask);
  if (is_with_constant(value, node->op) && value->input(1)->bits + count->bits <= mask) {
    return emitter.binary_constant(node->op, value->input(0), value->input(1)->bits + count->bits);
  }
  return nullptr;
}

Node* fold_extremum(Emitter& emitter, Node* node) {
  Node* left = node->input(0);
  Node* right = node->input(1);
  for (const Condition condition : {Condition::kLessEqual, Condition::kLess}) {
    if (const auto left_is_least = emitter.decide({condition, left, right})) {
      return *left_is_least == node->is(Op::kMin) ? left : right;
    }
  }
  return nullptr;
}

Node* fold_conversion(Emitter& emitter, Node* node) {
  Node* value = node->input(0);
  if (node->is(Op::kBitCast)) return value->is(Op::kBitCast) ? value->input(0) : nullptr;
  if (node->is(Op::kNarrow)) {
    const Facts facts = emitter.facts_of(value);
    const Facts limits = Facts::of(node->narrow_kind);
    return facts.min >= limits.min && facts.max <= limits.max ? value : nullptr;
  }
  // A double has enough digits that rounding a root twice is the same as rounding it once.
  if (node->type == Type::kFloat && value->is(Op::kSqrt) && value->input(0)->is(Op::kConvert) &&
      value->input(0)->input(0)->type == Type::kFloat) {
    return emitter.unary(Op::kSqrt, Type::kFloat, value->input(0)->input(0));
  }
  const bool undoes_widening =
      node->type == Type::kInt && (is_widened_int(value) || value->is(Op::kZeroExtend));
  return undoes_widening ? value->input(0) : nullptr;
}

// A conditional update of `old` as an unconditional one, which a loop can do in any order.
Node* fold_update(Emitter& emitter, Test test, Node* updated, Node* old) {
  if (!is_integral(old->type)) return nullptr;
  if (updated == test.left && old == test.right && is_signed_order(test.condition)) {
    const bool takes_less =
        test.condition == Condition::kLess || test.condition == Condition::kLessEqual;
    return emitter.binary(takes_less ? Op::kMin : Op::kMax, old, updated);
  }
  const bool accumulates = old->is(Op::kPhi) && updated->is(Op::kAdd) && updated->input(0) == old;
  if (!accumulates || test.left == old || test.right == old) return nullptr;
  return emitter.binary(
      Op::kAdd, old, emitter.select(test, updated->input(1), emitter.graph.constant(old->type, 0)));
}

Node* fold_select(Emitter& emitter, Node* node) {
  if (node->input(2) == node->input(3)) return node->input(2);
  const Test test = emitter.canonical(Test::of(*node));
  if (const auto outcome = emitter.decide(test)) return node->input(*outcome ? 2 : 3);
  emitter.set_test(node, test);
  if (Node* simpler = fold_update(emitter, test, node->input(2), node->input(3))) return simpler;
  if (Node* simpler = fold_update(emitter, !test, node->input(3), node->input(2))) return simpler;
  if (node->type == Type::kInt && test.left->type == Type::kInt && test.right->is_constant(0) &&
      is_equality(test.condition)) {
    const bool is_inverse = test.condition == Condition::kEqual;
    const Facts facts = emitter.facts_of(test.left);
    if (facts.min == 0 && facts.max == 1 && node->input(is_inverse ? 3 : 2)->is_constant(1) &&
        node->input(is_inverse ? 2 : 3)->is_constant(0)) {
      return test.left;
    }
  }
  return nullptr;
}

// Division by a power of two is exact as a multiplication.
Node* fold_floating(Emitter& emitter, Node* node) {
  if (!node->is(Op::kDiv) || node->type != Type::kDouble || !node->input(1)->is_constant())
    return nullptr;
  const auto divisor = std::bit_cast<double>(node->input(1)->bits);
  if (node->input(1)->bits << 12 != 0 || !(divisor >= 0x1p-512 && divisor <= 0x1p512))
    return nullptr;
  return emitter.binary(Op::kMul, node->input(0),
                        emitter.graph.constant(Type::kDouble, std::bit_cast<int64_t>(1 / divisor)));
}

// --- Tests

// Rewrites `compare(a, b) condition 0` as a test of `a` and `b`.
Test fold_three_way(Condition condition, const Node* compare) {
  const Test test{condition, compare->input(0), compare->input(1)};
  if (!is_floating(test.left->type) || is_equality(condition)) return test;
  const bool wants_less = condition == Condition::kLess || condition == Condition::kLessEqual;
  if (wants_less != (compare->unordered_result < 0)) return test;
  // The test is true with a NaN, so it is the negation of the opposite ordered test.
  return !Test{negated(condition, Type::kInt), test.left, test.right};
}

// A comparison of a select between two constants with a third is the select's own test.
std::optional<Test> fold_selected(Emitter& emitter, Test test) {
  const Node* select = test.left;
  if (!select->input(2)->is_constant() || !select->input(3)->is_constant()) return std::nullopt;
  const auto if_true = emitter.decide({test.condition, select->input(2), test.right});
  const auto if_false = emitter.decide({test.condition, select->input(3), test.right});
  if (!if_true || !if_false || if_true == if_false) return std::nullopt;
  return *if_true ? Test::of(*select) : !Test::of(*select);
}

Node* mirrored_class(Graph& graph, const Node* value) {
  if (is_mirror_load(value)) return value->input(0);
  const bool is_constant_mirror = value->is(Op::kObject) && value->object.mirrored != nullptr;
  return is_constant_mirror ? graph.class_constant(*value->object.mirrored) : nullptr;
}

Node* as_int(Graph& graph, Node* value) {
  if (is_widened_int(value)) return value->input(0);
  const bool fits = value->is_constant() && value->bits == static_cast<int32_t>(value->bits);
  return fits ? graph.int_constant(value->bits) : nullptr;
}

std::optional<Test> fold_equality(Emitter& emitter, Test test) {
  const auto [condition, left, right] = test;
  if (left->is(Op::kLoadClass) && right->is(Op::kClass)) {
    return Test{condition == Condition::kEqual ? Condition::kHasClass : Condition::kLacksClass,
                left->input(0), right};
  }
  if (is_mirror_load(left)) {
    if (Node* other = mirrored_class(emitter.graph, right))
      return Test{condition, left->input(0), other};
  }
  if (!is_integral(left->type) || !right->is_constant()) return std::nullopt;
  if (right->bits == 0 && (left->is(Op::kSub) || left->is(Op::kXor))) {
    return Test{condition, left->input(0), left->input(1)};
  }
  // Whether a remainder is 0 does not depend on the sign.
  if (right->bits == 0 && left->is(Op::kRem) && power_of_two(left->input(1)) >= 0) {
    return Test{condition,
                emitter.binary_constant(Op::kAnd, left->input(0), left->input(1)->bits - 1), right};
  }
  // A boolean is always compared with 0.
  if (right->bits == 1 && left->facts.min == 0 && left->facts.max == 1) {
    return Test{negated(condition, Type::kInt), left, emitter.graph.constant(left->type, 0)};
  }
  return std::nullopt;
}

std::optional<Test> fold_test_once(Emitter& emitter, Test test) {
  const auto [condition, left, right] = test;
  if (is_class_test(condition)) {
    if (tests_exact_class(condition) || !right->is(Op::kClass)) return std::nullopt;
    // For a class with no subtypes, comparing the header is cheaper than finding the class.
    const bool is_cast = tests_cast(condition);
    if (!Facts::instance_of(right->klass).is_exact ||
        (is_cast && !emitter.facts_of(left).non_null)) {
      return std::nullopt;
    }
    return Test{is_negated(condition) ? Condition::kLacksClass : Condition::kHasClass, left, right};
  }
  if (left->has(kFloating) && (!right->has(kFloating) || (left->is_null() && !right->is_null()))) {
    return Test{swapped(condition), right, left};
  }
  if (left->is(Op::kCompare) && right->is_constant(0) && !is_unsigned(condition)) {
    return fold_three_way(condition, left);
  }
  if (left->is(Op::kSelect) && right->is_constant()) return fold_selected(emitter, test);
  if (is_widened_int(left)) {
    if (Node* other = as_int(emitter.graph, right)) return Test{condition, left->input(0), other};
  }
  return is_equality(condition) ? fold_equality(emitter, test) : std::nullopt;
}

}  // namespace

Node* fold(Emitter& emitter, Node* node) {
  if (node->is(Op::kSelect)) return fold_select(emitter, node);
  if (node->is(Op::kLoadClass)) {
    const Facts facts = emitter.facts_of(node->input(0));
    return facts.is_exact ? emitter.graph.class_constant(*facts.klass) : nullptr;
  }
  if (std::all_of(node->inputs.begin(), node->inputs.end(),
                  [](const Use& use) { return use->is_constant(); })) {
    return evaluate(emitter.graph, *node);
  }
  if (node->has(kCommutative) && is_integral(node->type) && node->input(0)->is_constant()) {
    std::swap(node->inputs[0], node->inputs[1]);
  }
  if (node->is(Op::kConvert) || node->is(Op::kNarrow) || node->is(Op::kBitCast)) {
    return fold_conversion(emitter, node);
  }
  if (is_floating(node->type)) return fold_floating(emitter, node);
  switch (node->op) {
    case Op::kAdd: return fold_add(emitter, node);
    case Op::kSub: return fold_sub(emitter, node->input(0), node->input(1));
    case Op::kMul: return fold_mul(emitter, node);
    case Op::kDiv:
    case Op::kRem:
    case Op::kUnsignedDiv:
    case Op::kUnsignedRem: return fold_division(emitter, node);
    case Op::kAnd: return fold_and(emitter, node);
    case Op::kOr:
    case Op::kXor: return fold_or(emitter, node);
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
    case Op::kRotateLeft: return fold_shift(emitter, node);
    case Op::kMin:
    case Op::kMax: return fold_extremum(emitter, node);
    case Op::kNeg:
    case Op::kReverseBits:
    case Op::kReverseBytes:
      return node->input(0)->is(node->op) ? node->input(0)->input(0) : nullptr;
    default: return nullptr;
  }
}

Node* fold_load(Emitter& emitter, Node* load) {
  Node* base = load->input(0);
  if (base->is(Op::kBox) && field_of(load->access.location) == base->box.field)
    return base->input(1);
  if (load->is_array_length()) return base->is(Op::kNewArray) ? base->input(1) : nullptr;
  return load->access == kClassOfMirror ? mirrored_class(emitter.graph, base) : nullptr;
}

Test fold_test(Emitter& emitter, Test test) {
  while (const std::optional<Test> simpler = fold_test_once(emitter, test)) test = *simpler;
  return test;
}

}  // namespace bromo::optimizer
