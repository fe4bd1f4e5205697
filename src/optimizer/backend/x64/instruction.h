// The x86-64 instructions of the low-level IR. Each has three addresses: the emitter adds the move
// that a two-address encoding needs, and has the scratch registers for itself.
#pragma once

#include "codegen/sequences/java_masm.h"
#include "optimizer/backend/lir.h"
#include "optimizer/ir/node.h"

namespace bromo::optimizer::machine {

using x64::AluOp;
using x64::ShiftOp;
using Flags = x64::Condition;

constexpr lir::Register number_of(Register reg) { return raw(reg); }
constexpr lir::Register number_of(x64::XmmRegister reg) {
  return lir::kFirstFloatRegister + raw(reg);
}
template <typename... Registers>
constexpr lir::RegisterMask registers(Registers... regs) {
  return (lir::mask_of(number_of(regs)) | ...);
}

constexpr Size size_of(Type type) { return is_wide(type) ? Size::k64 : Size::k32; }
constexpr Precision precision_of(Size size) {
  return size == Size::k64 ? Precision::kDouble : Precision::kSingle;
}

// Comments name the inputs, then what `variant` is.
enum class Opcode : uint8_t {
  // --- Integers
  kAlu,            // left, right; AluOp.
  kLea,            // The address.
  kMultiply,       // left, right.
  kMultiplyHigh,   // left, right; whether it is signed.
  kDivide,         // left, right; Division. The result's register says which result it is.
  kShift,          // value, count; ShiftOp.
  kNegate,         //
  kZeroExtend,     // value; its Size.
  kSignExtend,     // The same.
  kTruncate,       // To 32 bits.
  kBitCount,       //
  kLeadingZeros,   //
  kTrailingZeros,  //
  kReverseBytes,   //
  kSelect,         // The test's two, then the two results.
  kSetIf,          // The test's two.
  kThread,         //

  // --- Floating point
  kFloatOp,        // left, right; FloatOp.
  kFloatExtremum,  // The same.
  kFloatBits,      // left, right; VectorOp.
  kSquareRoot,     //
  kFma,            // sum, left, right.
  kRound,          // value; x64::Rounding.
  kIntToFloat,     // value; its Size.
  kFloatToInt,     // The same.
  kFloatToFloat,   //
  kBitsToFloat,    //
  kFloatToBits,    //

  // --- Memory, at the address
  kLoad,  // ; ValueKind.
  kLoadReference,
  kLoadClass,  // object.
  kStore,      // value.
  kStoreFloat,
  kStoreReference,
  kUpdate,              // value; AluOp.
  kCompareAndExchange,  // expected, value.
  kExchange,            // value. Also fetch-and-add.
  kFence,

  // --- The runtime and control
  kParameter,
  kNothing,  // Only defines or uses a value.
  kNew,
  kNewArray,  // length.
  kMonitorEnter,
  kMonitorExit,
  kCall,  // These three have no inputs: their operands are the arguments.
  kCallRuntime,
  kCallLeaf,
  kPoll,
  kGuard,
  kJump,
  kBranch,
  kSwitch,
  kReturn,
  kThrow,
  kDeoptimize,
  kUnreachable,
};

enum class Division : uint8_t { kSigned, kSignedWithoutOverflow, kUnsigned };

// How inputs 0 and 1 are tested. The last three hold if `flags` is kEqual and the object passes,
// or it is kNotEqual and the object does not.
enum class TestKind : uint8_t {
  kCompare,
  kBits,
  kFloat,
  kFloatEquality,  // Also has to look at the parity flag.
  kHasClass,
  kInstance,
  kCastable,
};

struct Input {
  enum class Kind : uint8_t { kNone, kOperand, kImmediate, kMemory };

  static constexpr Input immediate(int64_t value) {
    return {Kind::kImmediate, RelocationKind::kNone, static_cast<int32_t>(value)};
  }
  static constexpr Input memory() { return {Kind::kMemory}; }

  bool is_immediate() const { return kind == Kind::kImmediate; }
  bool is_memory() const { return kind == Kind::kMemory; }
  Immediate as_immediate() const { return {number, relocation}; }

  Kind kind = Kind::kNone;
  RelocationKind relocation = RelocationKind::kNone;
  int32_t number = 0;  // An index into `operands`, or the immediate.
};

// base + index * scale + displacement, where a reference base is shifted first.
struct AddressMode {
  static constexpr int8_t kAbsent = -1;

  int8_t base = kAbsent;  // Indices into `operands`.
  int8_t index = kAbsent;
  Register fixed_base = kNoRegister;
  bool base_is_reference = false;
  bool adds_window_register = false;
  Scale scale = Scale::k1;
  RelocationKind relocation = RelocationKind::kNone;
  int32_t displacement = 0;

  bool has_scaled_index() const { return index != kAbsent && scale != Scale::k1; }
  // Whether one instruction cannot encode it.
  bool needs_temp() const {
    if (adds_window_register && base != kAbsent && index != kAbsent) return true;
    return base_is_reference && (has_scaled_index() || codegen::needs_prescaling());
  }
};

struct Instruction : lir::Instruction {
  template <typename Enum>
  Enum variant_as() const {
    return static_cast<Enum>(variant);
  }

  Opcode opcode;
  Size size = Size::k32;
  uint8_t variant = 0;
  TestKind test = TestKind::kCompare;
  Size test_size = Size::k32;
  Flags flags = Flags::kEqual;
  // Unless it is kNone, the first access faults on null, and then deoptimizes with this.
  DeoptReason null_reason = DeoptReason::kNone;
  AddressMode address;
  std::array<Input, 4> inputs{};
  const Node* node = nullptr;
};

}  // namespace bromo::optimizer::machine
