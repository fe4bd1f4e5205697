// The arithmetic instructions of x86-64.
#pragma once

#include "optimizer/backend/selection/instruction.h"

namespace bromo::optimizer::machine {

// Comments name the inputs. Where the operation has variants, the node's says which one it is.
enum class Operation : uint8_t {
  // --- Integers
  kAlu,             // left, right.
  kUpdate,          // right, while left and the result are at the instruction's address.
  kMultiply,        // left, right.
  kMultiplyHigh,    // left, right.
  kDivide,          // left, right. The result's register says whether it is the remainder.
  kDivideInRange,   // As kDivide, where the quotient cannot overflow.
  kDivideUnsigned,  // As kDivide.
  kShift,           // value, count.
  kShiftByCl,       // value, count.
  kMoveBits,        // value, mask: compresses or expands.
  kNegate,          // This and the next seven: value.
  kZeroExtend,
  kSignExtend,
  kTruncate,  // To 32 bits.
  kBitCount,
  kLeadingZeros,
  kTrailingZeros,
  kReverseBytes,

  // --- Floating point
  kFloatBinary,    // left, right.
  kFloatExtremum,  // left, right.
  kSignBit,        // value, mask: negates, or takes the absolute value.
  kFma,            // sum, left, right.
  kSquareRoot,     // This and the rest: value.
  kRound,
  kIntToFloat,
  kFloatToInt,
  kFloatToFloat,
  kHalfToFloat,
  kFloatToHalf,
};

constexpr x64::Rounding rounding_of(Rounding rounding) {
  switch (rounding) {
    case Rounding::kToNearestEven: return x64::Rounding::kNearestEven;
    case Rounding::kDown: return x64::Rounding::kDown;
    case Rounding::kUp: return x64::Rounding::kUp;
  }
  BROMO_UNREACHABLE();
}

struct Arithmetic : Instruction {
  Operation operation = Operation::kAlu;
  x64::AluOp alu_op = x64::AluOp::kAdd;        // Of kAlu and kUpdate.
  x64::ShiftOp shift_op = x64::ShiftOp::kShl;  // Of the shifts.
  Size source_size = Size::k32;                // Of an extension or a conversion.
};

}  // namespace bromo::optimizer::machine
