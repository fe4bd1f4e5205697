// The intrinsics for Math, for the bits of numbers, and for boxing.
#include "heap/access.h"
#include "linker/classes/members.h"
#include "optimizer/builder/intrinsics/invocation.h"
#include "target/target_description.h"

namespace bromo::optimizer {
namespace {

template <Op kOp>
IntrinsicResult unary(const Invocation& call) {
  return call.ir.unary(kOp, type_of(call.method.result_kind), call[0]);
}

template <Op kOp>
IntrinsicResult binary(const Invocation& call) {
  return call.ir.binary(kOp, call[0], call[1]);
}

template <Op kOp>
IntrinsicResult division(const Invocation& call) {
  call.require({Condition::kNotEqual, call[1], call.graph.constant(call[1]->type, 0)});
  return call.ir.is_live() ? binary<kOp>(call) : call[0];
}

IntrinsicResult absolute_value(const Invocation& call) {
  Node* value = call[0];
  if (is_floating(value->type)) return unary<Op::kAbs>(call);
  return call.ir.select({Condition::kLess, value, call.graph.constant(value->type, 0)},
                        call.ir.unary(Op::kNeg, value->type, value), value);
}

template <Rounding kRounding>
IntrinsicResult round(const Invocation& call) {
  Node* node = call.graph.new_node(Op::kRound, call[0]->type, call.arguments);
  node->rounding = kRounding;
  return call.ir.emit(node);
}

// Math.round is the floor, plus 1 if the fraction is at least a half. The fraction is exact
// wherever it is near a half.
IntrinsicResult round_to_integer(const Invocation& call) {
  const Type type = call[0]->type;
  const Type result = type_of(call.method.result_kind);
  Node* floor = *round<Rounding::kDown>(call);
  Node* half = call.graph.constant(
      type, type == Type::kFloat ? std::bit_cast<int32_t>(0.5F) : std::bit_cast<int64_t>(0.5));
  Node* carry =
      call.ir.select({Condition::kGreaterEqual, call.ir.binary(Op::kSub, call[0], floor), half},
                     call.graph.constant(result, 1), call.graph.constant(result, 0));
  return call.ir.binary(Op::kAdd, call.ir.convert(result, floor), carry);
}

IntrinsicResult multiply_exactly(const Invocation& call) {
  Node* product = call.ir.binary(Op::kMul, call[0], call[1]);
  Node* high = call.ir.binary(Op::kMulHigh, call[0], call[1]);
  call.require({Condition::kEqual, high, call.ir.binary_constant(Op::kShr, product, 63)});
  return product;
}

IntrinsicResult fused_multiply_add(const Invocation& call) {
  if (!target_description().has_fused_multiply_add) return kDeclined;
  return call.ir.emit(call.graph.new_node(Op::kFma, call[0]->type, call.arguments));
}

template <Op kOp>
IntrinsicResult move_bits(const Invocation& call) {
  return target_description().has_bit_compression ? binary<kOp>(call) : kDeclined;
}

// The method's own entry has the same instruction, so a NaN gets the same bits in every tier.
template <Op kOp>
IntrinsicResult convert_half(const Invocation& call) {
  return target_description().has_half_conversions ? unary<kOp>(call) : kDeclined;
}

// Squares and square roots, as math::pow computes them. The Java method must never run instead, as
// its last bit may differ.
IntrinsicResult power(const Invocation& call) {
  FlowBuilder& ir = call.ir;
  Node* base = call[0];
  const auto is_exponent = [&](double value) {
    return call[1]->is_constant(std::bit_cast<int64_t>(value));
  };
  const auto by_leaf = [&] {
    return *call_leaf_method(call, *codegen::find_leaf_method(call.method));
  };
  if (is_exponent(2)) return ir.binary(Op::kMul, base, base);
  if (!is_exponent(0.5)) return by_leaf();
  // The powers of -0.0 and of minus infinity are not their square roots.
  ArenaVector<Exit> others{call.graph.arena};
  ir.divert_unless({Condition::kGreater, base, call.graph.constant(Type::kDouble, 0)}, 0.99F,
                   others);
  return ir.join_with_others(ir.unary(Op::kSqrt, Type::kDouble, base), others, by_leaf);
}

IntrinsicResult rotate_right(const Invocation& call) {
  return call.ir.binary(Op::kRotateLeft, call[0], call.ir.unary(Op::kNeg, Type::kInt, call[1]));
}

IntrinsicResult reverse_two_bytes(const Invocation& call) {
  return call.ir.binary_constant(call.method.result_kind == ValueKind::kChar ? Op::kUshr : Op::kShr,
                                 call.ir.unary(Op::kReverseBytes, Type::kInt, call[0]), 16);
}

// The array from which the wrapper's `valueOf` takes small values; null before it exists.
Node* box_cache(const Invocation& call) {
  const std::string_view wrapper = call.method.holder->name->text();
  Class* holder = call.view.find_class(
      *call.method.holder, format("{}${}Cache", wrapper, wrapper.substr(wrapper.rfind('/') + 1)));
  if (holder == nullptr || !call.view.is_initialized(*holder)) return nullptr;
  const Field* field = linker::find_declared_field(*holder, "cache", format("[L{};", wrapper));
  return call.ir.load(Access::of_field(*field), call.constants.mirror_of(*holder));
}

// `valueOf` is one node, so that escape analysis need not see through the cache.
IntrinsicResult box(const Invocation& call) {
  Node* cache = box_cache(call);
  if (cache == nullptr || !cache->is(Op::kObject)) return kDeclined;
  Class& wrapper = *call.method.holder;
  const Field* field =
      linker::find_declared_field(wrapper, "value", call.method.descriptor->text().substr(1, 1));
  Node* node =
      call.graph.new_node(Op::kBox, Type::kRef, {call.assumptions.embed(wrapper), call[0], cache});
  node->box = {field, field->kind == ValueKind::kChar ? 0 : INT8_MIN,
               heap::array_length(call.constants.object_of(cache))};
  node->facts = Facts::exactly(wrapper);
  node->state = call.parser.state_before();
  return call.ir.emit(node);
}

}  // namespace

std::span<const GraphIntrinsic> number_intrinsics() {
  static constexpr GraphIntrinsic kTable[] = {
      {Intrinsic::kAbs, absolute_value},
      {Intrinsic::kMin, binary<Op::kMin>},
      {Intrinsic::kMax, binary<Op::kMax>},
      {Intrinsic::kRound, round_to_integer},
      {Intrinsic::kFloor, round<Rounding::kDown>},
      {Intrinsic::kCeil, round<Rounding::kUp>},
      {Intrinsic::kRint, round<Rounding::kToNearestEven>},
      {Intrinsic::kSqrt, unary<Op::kSqrt>},
      {Intrinsic::kFma, fused_multiply_add},
      {.intrinsic = Intrinsic::kPow, .emit = power, .can_fail = false},
      {Intrinsic::kMultiplyExact, multiply_exactly},
      {Intrinsic::kMultiplyHigh, binary<Op::kMulHigh>},
      {Intrinsic::kUnsignedMultiplyHigh, binary<Op::kUnsignedMulHigh>},
      {Intrinsic::kUnsignedDivide, division<Op::kUnsignedDiv>},
      {Intrinsic::kUnsignedRemainder, division<Op::kUnsignedRem>},
      {Intrinsic::kBitCount, unary<Op::kBitCount>},
      {Intrinsic::kLeadingZeros, unary<Op::kLeadingZeros>},
      {Intrinsic::kTrailingZeros, unary<Op::kTrailingZeros>},
      {Intrinsic::kReverseBits, unary<Op::kReverseBits>},
      {Intrinsic::kReverseBytes, unary<Op::kReverseBytes>},
      {Intrinsic::kReverseTwoBytes, reverse_two_bytes},
      {Intrinsic::kRotateLeft, binary<Op::kRotateLeft>},
      {Intrinsic::kRotateRight, rotate_right},
      {Intrinsic::kCompressBits, move_bits<Op::kCompressBits>},
      {Intrinsic::kExpandBits, move_bits<Op::kExpandBits>},
      {Intrinsic::kHalfToFloat, convert_half<Op::kHalfToFloat>},
      {Intrinsic::kFloatToHalf, convert_half<Op::kFloatToHalf>},
      {Intrinsic::kBitCast, unary<Op::kBitCast>},
      {Intrinsic::kBox, box},
  };
  return kTable;
}

}  // namespace bromo::optimizer
