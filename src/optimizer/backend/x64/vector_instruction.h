// The vector instructions of x86-64. Each is one machine instruction, but for the move that a
// two-address encoding needs.
//
// A mask is a vector whose lanes have all their bits set or clear. AVX-512 takes it in the mask
// register k1, which is not allocated: one instruction sets it, and the next reads it.
#pragma once

#include <optional>

#include "optimizer/backend/selection/instruction.h"
#include "target/x64/vector_ops.h"

namespace bromo::optimizer::machine {

enum class VectorLevel : uint8_t { kSse, kAvx2, kAvx512 };

VectorLevel vector_level();
bool is_available(x64::VectorOp op);

// One instruction for each size of lane, from bytes to longs.
using ByLaneSize = std::array<std::optional<x64::VectorOp>, 4>;
// Empty if the choice is, or if this processor lacks it.
std::optional<x64::VectorOp> instruction_for(Type vector, const ByLaneSize& choices);
// The one instruction, if any, that does `op` to each lane. A shift has a count for each.
std::optional<x64::VectorOp> lanewise_instruction(Op op, Type vector);

struct VectorInstruction : Instruction {
  enum class Form : uint8_t {
    // The result, or k1 if there is none, from the left and the right input. k1 stands in for a
    // missing right one.
    kCompute,
    kStore,    // The right input, or the result if there is none, from the extra input.
    kShift,    // The result from the left input, by `shift` and `immediate`.
    kGather,   // The result from the address and the left input's indices, under the right or k1.
    kScatter,  // Likewise, the extra input under k1.
  };

  // The inputs, of which each may be missing. The result starts out as kAccumulator. In a kCompute,
  // the immediate names the register of kExtra.
  enum : uint8_t { kLeft, kRight, kAccumulator, kExtra };

  bool has(int input) const { return inputs[input].kind != Input::Kind::kNone; }

  Form form = Form::kCompute;
  x64::VectorOp op{};
  x64::VectorShift shift{};
  x64::VectorLength length = x64::VectorLength::k128;
  x64::Masking masking = x64::Masking::kNone;
  uint8_t immediate = 0;
};

}  // namespace bromo::optimizer::machine
