// Which vector operations this processor has an instruction for, and which selection makes of
// several.
#include "optimizer/ir/vector_support.h"

#include "optimizer/backend/x64/vector_instruction.h"
#include "target/target_description.h"

namespace bromo::optimizer {
namespace machine {
namespace {

using enum x64::VectorOp;

struct LanewiseRow {
  Op op;
  ByLaneSize integers;
  ByLaneSize floats{};
};

constexpr LanewiseRow kLanewise[] = {
    {Op::kAdd, {kPaddb, kPaddw, kPaddd, kPaddq}, {{{}, {}, kAddps, kAddpd}}},
    {Op::kSub, {kPsubb, kPsubw, kPsubd, kPsubq}, {{{}, {}, kSubps, kSubpd}}},
    {Op::kMul, {{{}, kPmullw, kPmulld, kVpmullq}}, {{{}, {}, kMulps, kMulpd}}},
    {Op::kDiv, {}, {{{}, {}, kDivps, kDivpd}}},
    {Op::kSqrt, {}, {{{}, {}, kSqrtps, kSqrtpd}}},
    {Op::kMulHigh, {{{}, kPmulhw}}},
    {Op::kUnsignedMulHigh, {{{}, kPmulhuw}}},
    {Op::kAnd, {kPand, kPand, kPand, kPand}, {{{}, {}, kAndps, kAndps}}},
    {Op::kOr, {kPor, kPor, kPor, kPor}, {{{}, {}, kOrps, kOrps}}},
    {Op::kXor, {kPxor, kPxor, kPxor, kPxor}, {{{}, {}, kXorps, kXorps}}},
    {Op::kShl, {{{}, kVpsllvw, kVpsllvd, kVpsllvq}}},
    {Op::kShr, {{{}, kVpsravw, kVpsravd, kVpsravq}}},
    {Op::kUshr, {{{}, kVpsrlvw, kVpsrlvd, kVpsrlvq}}},
    {Op::kRotateLeft, {{{}, {}, kVprolvd, kVprolvq}}},
    {Op::kMin, {kPminsb, kPminsw, kPminsd, kVpminsq}},
    {Op::kMax, {kPmaxsb, kPmaxsw, kPmaxsd, kVpmaxsq}},
    {Op::kUnsignedMin, {kPminub, kPminuw, kPminud, kVpminuq}},
    {Op::kUnsignedMax, {kPmaxub, kPmaxuw, kPmaxud, kVpmaxuq}},
    {Op::kSaturatingAdd, {kPaddsb, kPaddsw}},
    {Op::kSaturatingSub, {kPsubsb, kPsubsw}},
    {Op::kUnsignedSaturatingAdd, {kPaddusb, kPaddusw}},
    {Op::kUnsignedSaturatingSub, {kPsubusb, kPsubusw}},
    {Op::kAbs, {kPabsb, kPabsw, kPabsd, kVpabsq}},
    {Op::kBitCount, {kVpopcntb, kVpopcntw, kVpopcntd, kVpopcntq}},
    {Op::kLeadingZeros, {{{}, {}, kVplzcntd, kVplzcntq}}},
    {Op::kMultiplyAddPairs, {{{}, {}, kPmaddwd}}},
    {Op::kSumOfDifferences, {{{}, {}, {}, kPsadbw}}},
};

}  // namespace

VectorLevel vector_level() {
  return static_cast<VectorLevel>(target_description().vector_bytes / 32);
}

bool is_available(x64::VectorOp op) {
  const x64::VectorEncoding& encoding = x64::VectorEncoding::of(op);
  return vector_level() >= (encoding.has(x64::VectorEncoding::kOnly512)   ? VectorLevel::kAvx512
                            : encoding.has(x64::VectorEncoding::kOnlyAvx) ? VectorLevel::kAvx2
                                                                          : VectorLevel::kSse);
}

std::optional<x64::VectorOp> instruction_for(Type vector, const ByLaneSize& choices) {
  const std::optional<x64::VectorOp> choice = choices[std::countr_zero(lane_bytes(vector))];
  return choice && is_available(*choice) ? choice : std::nullopt;
}

std::optional<x64::VectorOp> lanewise_instruction(Op op, Type vector) {
  for (const LanewiseRow& row : kLanewise) {
    if (row.op == op)
      return instruction_for(vector, has_floating_lanes(vector) ? row.floats : row.integers);
  }
  return std::nullopt;
}

}  // namespace machine

namespace {

using machine::vector_level;
using machine::VectorLevel;

bool exists(Type type) {
  return !has_lanes(type) || vector_bytes(type) <= target_description().vector_bytes;
}

// Only AVX-512 converts between longs and floating point.
bool can_convert(Type to, Type from) {
  const bool has_longs = lane_kind(to) == ValueKind::kLong || lane_kind(from) == ValueKind::kLong;
  return !has_longs || has_floating_lanes(to) == has_floating_lanes(from) ||
         vector_level() == VectorLevel::kAvx512;
}

}  // namespace

bool has_vector_operation(Op op, Type result, Type operand) {
  if (!exists(result) || !exists(operand)) return false;
  const Type vector = has_lanes(result) ? result : operand;
  if (machine::lanewise_instruction(op, vector)) return true;
  const bool floating = has_floating_lanes(vector);
  switch (op) {
    case Op::kMul:
    case Op::kMin:
    case Op::kMax:
    case Op::kNeg:
    case Op::kAbs:
    case Op::kBitCast:
    case Op::kVectorConstant:
    case Op::kPhi:
    case Op::kBroadcast:
    case Op::kExtractLane:
    case Op::kReduce:
    case Op::kPermute:
    case Op::kCompareLanes:
    case Op::kBlend:
    case Op::kMaskToBits:
    case Op::kBitsToMask:
    case Op::kFirstLanes:
    case Op::kLoadVector:
    case Op::kStoreVector: return true;
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
    case Op::kRotateLeft:
    case Op::kBitCount:
    case Op::kLeadingZeros:
    case Op::kTrailingZeros:
    case Op::kReverseBits:
    case Op::kReverseBytes:
    case Op::kUnsignedMin:
    case Op::kUnsignedMax:
    case Op::kSaturatingAdd:
    case Op::kSaturatingSub:
    case Op::kUnsignedSaturatingAdd:
    case Op::kUnsignedSaturatingSub:
    case Op::kZeroExtend: return !floating;
    case Op::kMulHigh:
    case Op::kUnsignedMulHigh: return lane_kind(vector) == ValueKind::kInt;
    case Op::kRound: return floating;
    case Op::kFma: return floating && target_description().has_fused_multiply_add;
    case Op::kHalfToFloat:
    case Op::kFloatToHalf:
      return target_description().has_half_conversions && vector_level() >= VectorLevel::kAvx2;
    case Op::kConvert: return can_convert(result, operand);
    case Op::kCompressLanes:
    case Op::kExpandLanes: return vector_level() == VectorLevel::kAvx512;
    case Op::kGather: return lane_bytes(vector) >= 4 && vector_level() >= VectorLevel::kAvx2;
    case Op::kScatter: return lane_bytes(vector) >= 4 && vector_level() == VectorLevel::kAvx512;
    default: return false;
  }
}

float vector_operation_cost(Op op, Type /*type*/) {
  if (op != Op::kPermute) return 1;
  return vector_level() == VectorLevel::kAvx512 ? 1.5F : 4;
}

bool has_masked_access(Type vector) {
  return exists(vector) &&
         vector_level() >= (lane_bytes(vector) >= 4 ? VectorLevel::kAvx2 : VectorLevel::kAvx512);
}

}  // namespace bromo::optimizer
