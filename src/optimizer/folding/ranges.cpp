#include "optimizer/folding/ranges.h"

#include <algorithm>
#include <bit>

namespace bromo::optimizer {
namespace {

using Wide = __int128;

// The range from `min` to `max`, or the whole type if the exact result may wrap.
Facts unless_wrapped(Type type, Wide min, Wide max) {
  const Facts all = Facts::of(type);
  if (min < all.min || max > all.max) return all;
  return Facts::range(static_cast<int64_t>(min), static_cast<int64_t>(max));
}

Facts product_range(Type type, const Facts& left, Wide right_min, Wide right_max) {
  const auto [min, max] = std::minmax(
      {left.min * right_min, left.min * right_max, left.max * right_min, left.max * right_max});
  return unless_wrapped(type, min, max);
}

Facts shift_range(const Node& node, const Facts& value, const Facts& count) {
  const Facts all = Facts::of(node.type);
  if (count.min != count.max) {
    return !node.is(Op::kShl) && value.min >= 0 ? Facts::range(0, value.max) : all;
  }
  const int64_t bits = count.min & (node.type == Type::kInt ? 31 : 63);
  if (node.is(Op::kShl)) return product_range(node.type, value, Wide{1} << bits, Wide{1} << bits);
  if (node.is(Op::kShr) || value.min >= 0 || bits == 0) {
    return Facts::range(value.min >> bits, value.max >> bits);
  }
  return Facts::range(0, all.max >> (bits - 1));
}

Facts bitwise_range(const Node& node, const Facts& left, const Facts& right) {
  if (left.min >= 0 && right.min >= 0) {
    if (node.is(Op::kAnd)) return Facts::range(0, std::min(left.max, right.max));
    const int width = std::bit_width(static_cast<uint64_t>(left.max | right.max));
    return Facts::range(0, static_cast<int64_t>((uint64_t{1} << width) - 1));
  }
  if (node.is(Op::kAnd) && (left.min >= 0 || right.min >= 0)) {
    return Facts::range(0, left.min >= 0 ? left.max : right.max);
  }
  return Facts::of(node.type);
}

Facts division_range(const Node& node, const Facts& left, const Facts& right) {
  const int64_t low = std::min<int64_t>(left.min, 0);
  const int64_t high = std::max<int64_t>(left.max, 0);
  if (node.is(Op::kDiv)) {
    return right.min > 0 ? Facts::range(low / right.min, high / right.min) : Facts::of(node.type);
  }
  if (right.min < 0 || right.max == 0) return Facts::range(low, high);
  return Facts::range(std::max(low, 1 - right.max), std::min(high, right.max - 1));
}

Facts if_within(const Facts& value, const Facts& limits) {
  return value.min >= limits.min && value.max <= limits.max ? Facts::range(value.min, value.max)
                                                            : limits;
}

}  // namespace

Facts result_range(const Node& node, const Facts& left, const Facts& right) {
  const Type type = node.type;
  switch (node.op) {
    case Op::kAdd:
      return unless_wrapped(type, Wide{left.min} + right.min, Wide{left.max} + right.max);
    case Op::kSub:
      return unless_wrapped(type, Wide{left.min} - right.max, Wide{left.max} - right.min);
    case Op::kNeg: return unless_wrapped(type, -Wide{left.max}, -Wide{left.min});
    case Op::kMul: return product_range(type, left, right.min, right.max);
    case Op::kDiv:
    case Op::kRem: return division_range(node, left, right);
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor: return bitwise_range(node, left, right);
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr: return shift_range(node, left, right);
    case Op::kMin:
      return Facts::range(std::min(left.min, right.min), std::min(left.max, right.max));
    case Op::kMax:
      return Facts::range(std::max(left.min, right.min), std::max(left.max, right.max));
    case Op::kBitCount:
    case Op::kLeadingZeros:
    case Op::kTrailingZeros: return Facts::range(0, node.input(0)->type == Type::kInt ? 32 : 64);
    case Op::kCompare: return Facts::range(-1, 1);
    case Op::kFloatToHalf: return Facts::of(ValueKind::kShort);
    case Op::kNarrow: return if_within(left, Facts::of(node.narrow_kind));
    case Op::kZeroExtend: return if_within(left, Facts::range(0, UINT32_MAX));
    case Op::kConvert:
      return is_integral(node.input(0)->type) ? if_within(left, Facts::of(type)) : Facts::of(type);
    default: return Facts::of(type);
  }
}

}  // namespace bromo::optimizer
