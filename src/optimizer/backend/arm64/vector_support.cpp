// Which vector operations NEON has, in one instruction or in several. It has no gathers, no masked
// accesses and no compression of lanes.
#include "optimizer/ir/vector_support.h"

namespace bromo::optimizer {
namespace {

bool exists(Type type) { return !has_lanes(type) || vector_bytes(type) <= 16; }

}  // namespace

bool has_vector_operation(Op op, Type result, Type operand) {
  if (!exists(result) || !exists(operand)) return false;
  const Type vector = has_lanes(result) ? result : operand;
  const bool floating = has_floating_lanes(vector);
  switch (op) {
    case Op::kGather:
    case Op::kScatter:
    case Op::kCompressLanes:
    case Op::kExpandLanes:
    case Op::kCompressBits:
    case Op::kExpandBits:
    case Op::kRem:
    case Op::kUnsignedDiv:
    case Op::kUnsignedRem:
    case Op::kNarrow:
    case Op::kCompare:
    case Op::kSelect: return false;
    case Op::kDiv:
    case Op::kSqrt:
    case Op::kFma:
    case Op::kRound: return floating;
    case Op::kMulHigh:
    case Op::kUnsignedMulHigh: return !floating && lane_bytes(vector) < 8;
    // By way of a double, a long would be rounded twice.
    case Op::kConvert:
      return lane_kind(result) != ValueKind::kFloat || lane_kind(operand) != ValueKind::kLong;
    default: return true;
  }
}

float vector_operation_cost(Op op, Type type) {
  return op == Op::kMul && has_lanes(type) && lane_kind(type) == ValueKind::kLong ? 7 : 1;
}

bool has_masked_access(Type /*vector*/) { return false; }

}  // namespace bromo::optimizer
