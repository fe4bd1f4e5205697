// The encoder of Advanced SIMD (NEON). vector_ops.inc lists the instructions.
#pragma once

#include "target/operands.h"

namespace bromo::arm64 {

enum class VectorOp : uint8_t {
#define BROMO_VECTOR_OP(enumerator, ...) enumerator,
#include "target/arm64/vector_ops.inc"
#undef BROMO_VECTOR_OP
};

// Registers by their numbers, in the bank that the instruction takes. What it lacks is 0.
struct VectorOperands {
  uint8_t to;
  uint8_t left;
  uint8_t right = 0;
  uint8_t immediate = 0;  // The count of a shift, the index of a lane, or the offset of kExt.
};

bool has_lane_size(VectorOp op, Size lane);
uint32_t encode(VectorOp op, Size lane, VectorOperands operands);

}  // namespace bromo::arm64
