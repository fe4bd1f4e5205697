// The instructions that selection makes and emission reads. Each has three addresses: the emitter
// adds the move that a two-address encoding needs, and has the scratch registers for itself.
#pragma once

#include "codegen/sequences/java_masm.h"
#include "optimizer/backend/lir/lir.h"
#include "optimizer/ir/node.h"

namespace bromo::optimizer::machine {

using codegen::size_of;

constexpr Size size_of(Type type) { return is_wide(type) ? Size::k64 : Size::k32; }
constexpr Precision precision_of(Size size) {
  return size == Size::k64 ? Precision::kDouble : Precision::kSingle;
}

// Comments name the inputs.
enum class Opcode : uint8_t {
  kArithmetic,  // The instruction set's own, of a type that it derives from Instruction.
  kVector,      // Likewise, for vectors and masks.
  kBitCast,     // value, which is in the other bank of registers.
  kSelect,      // The test's two, then the two results.
  kSetIf,       // The test's two.
  kThread,
  kParameter,
  kNothing,  // Only defines or uses a value.

  // --- Memory, at the instruction's address
  kAddress,
  kLoad,
  kLoadReference,
  kLoadClass,       // object.
  kStore,           // value.
  kStoreReference,  // value.
  kAtomic,          // The node's: the expected value, if any, then the new one.
  kFence,
  kSpinHint,

  // --- Sequences that fall back on the runtime
  kNew,
  kNewArray,      // length, and the class unless it is constant.
  kMonitorEnter,  // object.
  kMonitorExit,   // object.
  kPoll,

  // --- Calls. They have no inputs: their operands are the arguments.
  kCall,
  kCallRuntime,
  kCallLeaf,

  // --- Control
  kGuard,  // The test's two.
  kJump,
  kBranch,  // The test's two.
  kSwitch,  // key.
  kReturn,  // The result, if any.
  kThrow,   // exception.
  kDeoptimize,
  kUnreachable,
};

// An index into lir::Instruction::operands.
enum class OperandIndex : uint8_t { kNone = UINT8_MAX };

struct Input {
  enum class Kind : uint8_t { kNone, kOperand, kImmediate, kMemory };

  static constexpr Input of_operand(OperandIndex index) { return {Kind::kOperand, index}; }
  static constexpr Input of_immediate(int64_t value, RelocationKind kind = RelocationKind::kNone) {
    return {Kind::kImmediate, OperandIndex::kNone, kind, static_cast<int32_t>(value)};
  }
  // A load that is folded into the instruction, from the instruction's address.
  static constexpr Input of_memory() { return {Kind::kMemory}; }

  bool is_operand() const { return kind == Kind::kOperand; }
  bool is_immediate() const { return kind == Kind::kImmediate; }
  bool is_memory() const { return kind == Kind::kMemory; }
  Immediate as_immediate() const { return {value, relocation}; }

  Kind kind = Kind::kNone;
  OperandIndex operand = OperandIndex::kNone;
  RelocationKind relocation = RelocationKind::kNone;
  int32_t value = 0;
};

// base + index * scale + displacement, where a reference base is shifted first.
struct AddressMode {
  bool has_base() const { return base != OperandIndex::kNone; }
  bool has_index() const { return index != OperandIndex::kNone; }
  bool has_scaled_index() const { return has_index() && scale != Scale::k1; }

  OperandIndex base = OperandIndex::kNone;
  OperandIndex index = OperandIndex::kNone;
  Register fixed_base = kNoRegister;  // In place of `base`.
  bool base_is_reference = false;
  bool adds_window_register = false;
  Scale scale = Scale::k1;
  RelocationKind relocation = RelocationKind::kNone;
  int32_t displacement = 0;
};

// What an instruction asks about its inputs 0 and 1.
struct InputTest {
  enum class Kind : uint8_t {
    kIntegers,
    kBits,  // Compares the bits that the inputs share with 0.
    kFloats,
    kClass,
  };

  Kind kind = Kind::kIntegers;
  Condition condition = Condition::kEqual;
  Size size = Size::k32;
};

// Whether a class test has to search, and so needs a temporary register. One comparison decides a
// test for an exact class or for a known primary supertype.
inline bool searches_supertypes(Condition condition, const Node& type) {
  return !tests_exact_class(condition) && !(type.is(Op::kClass) && type.klass->is_primary());
}

struct Instruction : lir::Instruction {
  const lir::Operand& operand_at(OperandIndex index) const { return operands[raw(index)]; }
  const lir::Operand& operand_of(int input) const { return operand_at(inputs[input].operand); }

  Opcode opcode = Opcode::kNothing;
  Size size = Size::k32;  // Of the result, or of the memory that is written.
  ValueKind loaded_kind = ValueKind::kVoid;
  MemoryOrder order = MemoryOrder::kPlain;
  Fence fence = Fence::kFull;
  bool shares_later_fence = false;  // Of an allocation.
  InputTest test;
  // Unless it is kNone, the first access may fault, and the frame then deoptimizes with this.
  DeoptReason fault_reason = DeoptReason::kNone;
  AddressMode address;
  std::array<Input, 4> inputs{};
  const Node* node = nullptr;
};

inline const Instruction& machine_instruction(const lir::Instruction* instruction) {
  return static_cast<const Instruction&>(*instruction);
}

}  // namespace bromo::optimizer::machine
