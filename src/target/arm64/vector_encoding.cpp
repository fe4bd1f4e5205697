#include "target/arm64/vector_encoding.h"

namespace bromo::arm64 {
namespace {

// Where an instruction has the size of its lanes, and its immediate.
enum class Layout : uint8_t {
  kIntegers,
  kBytes,
  kByteOffset,
  kFloats,
  kNarrowFloats,
  kLeftShift,
  kRightShift,
  kLaneIndex,
};

struct Encoding {
  uint32_t bits;
  Layout layout;
  uint8_t lane_sizes;
};

constexpr Encoding kEncodings[] = {
#define BROMO_VECTOR_OP(enumerator, mnemonic, layout, bits, lane_sizes) \
  {bits, Layout::layout, lane_sizes},
#include "target/arm64/vector_ops.inc"
#undef BROMO_VECTOR_OP
};

uint32_t variable_fields(Layout layout, Size lane, uint32_t immediate) {
  const uint32_t lane_bits = 8U << raw(lane);
  switch (layout) {
    case Layout::kIntegers: return uint32_t{raw(lane)} << 22;
    case Layout::kBytes: return 0;
    case Layout::kByteOffset: BROMO_CHECK(immediate < 16); return immediate << 11;
    case Layout::kFloats: return lane == Size::k64 ? 1U << 22 : 0;
    case Layout::kNarrowFloats: return lane == Size::k32 ? 1U << 22 : 0;
    case Layout::kLeftShift:
      BROMO_CHECK(immediate < lane_bits);
      return (lane_bits + immediate) << 16;
    case Layout::kRightShift:
      BROMO_CHECK(immediate >= 1 && immediate <= lane_bits);
      return (2 * lane_bits - immediate) << 16;
    case Layout::kLaneIndex:
      BROMO_CHECK(immediate < 16U >> raw(lane));
      return (2 * immediate + 1) << (16 + raw(lane));
  }
  BROMO_UNREACHABLE();
}

}  // namespace

bool has_lane_size(VectorOp op, Size lane) {
  return (kEncodings[raw(op)].lane_sizes >> raw(lane) & 1) != 0;
}

uint32_t encode(VectorOp op, Size lane, VectorOperands operands) {
  BROMO_CHECK(has_lane_size(op, lane));
  const Encoding& encoding = kEncodings[raw(op)];
  return encoding.bits | variable_fields(encoding.layout, lane, operands.immediate) |
         uint32_t{operands.right} << 16 | uint32_t{operands.left} << 5 | operands.to;
}

}  // namespace bromo::arm64
