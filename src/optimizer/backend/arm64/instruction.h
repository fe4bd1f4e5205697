// The arithmetic and vector instructions of AArch64. Each reads its inputs from registers before it
// writes its result, unless it starts from an accumulator.
#pragma once

#include <variant>

#include "optimizer/backend/selection/instruction.h"
#include "target/arm64/vector_encoding.h"

namespace bromo::optimizer::machine {

// What is not one of the encoder's families of instructions.
enum class Conversion : uint8_t {
  kSignExtend,  // This and the next also from memory.
  kZeroExtend,
  kTruncate,  // To 32 bits.
  kBitCount,
  kIntToFloat,
  kHalfToFloat,
  kFloatToHalf,
};

// A field of so many bits, from the lowest one named. It is moved down to bit 0, or up from there.
struct BitField {
  arm64::BitfieldOp op;
  bool moves_up;
  uint8_t lowest;
  uint8_t width;
};

// The inputs are in the order of the instruction's operands, but a kSelect's follow the test's two.
// A missing one is the zero register.
struct Arithmetic : Instruction {
  using Operation =
      std::variant<arm64::AddOp, arm64::LogicOp, arm64::MultiplyOp, arm64::DivideOp, arm64::Shift,
                   BitField, arm64::UnaryOp, arm64::SelectOp, arm64::FloatUnaryOp, arm64::FloatOp,
                   arm64::FusedOp, arm64::ToIntegerOp, Conversion>;

  Operation operation;
  Size source_size = Size::k32;  // Of an operation on one input.
  // What an addition or a logical operation does to its right input, and by how many bits.
  std::variant<arm64::Shift, arm64::Extend> adjustment;
  uint8_t amount = 0;
  std::optional<int64_t> immediate;  // In place of the right input.
};

// A mask is a vector whose lanes have all their bits set or clear.
struct VectorInstruction : Instruction {
  enum class Form : uint8_t {
    kCompute,  // The result starts out as kAccumulator, if there is one.
    kCopy,     // Of kLeft.
    kBlend,    // kLeft where the mask in kAccumulator is set, and kRight elsewhere.
    kLoad,
    kStore,  // Of kLeft.
  };

  // The inputs, of which each may be missing.
  enum : uint8_t { kLeft, kRight, kAccumulator };

  Form form = Form::kCompute;
  arm64::VectorOp op{};  // Its lanes have `size`.
  uint8_t immediate = 0;
  arm64::FloatSize access_size{};
};

}  // namespace bromo::optimizer::machine
