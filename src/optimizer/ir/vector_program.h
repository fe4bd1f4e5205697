// What a kVectorLoop does to each batch of array elements.
#pragma once

#include <optional>
#include <span>

#include "layout/frames/thread_record.h"
#include "optimizer/ir/memory.h"
#include "optimizer/ir/ops.h"
#include "target/abi.h"

namespace bromo::optimizer {

// An operation on all lanes at once. Operands are earlier steps.
struct VectorStep {
  // Besides arithmetic, which means what it does for scalars:
  // - kParameter: the node's input `number` in every lane.
  // - kConstant: `number` in every lane.
  // - kLoad and kStore: elements of `kind` from the address that is the node's input `number`. A
  //   load widens them to the lane, and a store narrows them.
  // - kPhi: the node's input `number`, plus the element's position. Its operand is the lane count.
  // - The shifts take their count from `number`.
  // - kSelect tests only kEqual, kLess and, for floating point, kLessEqual.
  Op op;
  Type type;
  uint32_t bytes;  // Of each lane of the result: `lane_bytes`, or half that for 8-byte lanes.
  Type operand_type = type;
  ValueKind kind = ValueKind::kVoid;  // Also of a kNarrow.
  Condition condition = Condition::kEqual;
  uint8_t operands[4] = {};
  int64_t number = 0;
};

struct VectorProgram {
  // The floating inputs arrive in registers that then serve as the accumulator and as temporaries.
  static constexpr size_t kMaxFloatInputs = 3;
  static constexpr size_t kMaxIntegerInputs = kCArgumentRegisters.size();
  // Each step keeps one of the other floating registers to itself.
  static constexpr size_t kMaxSteps = kFloatRegisterCount - kMaxFloatInputs;

  // Of the widest step. Lanes narrower than an int hold the low bits of their values.
  uint32_t lane_bytes;
  uint32_t vector_bytes;
  std::span<const VectorStep> steps;
  // Combines all the lanes of the step `reduced`, in all batches, into the node's value: kAdd,
  // kAnd, kOr, kXor, kMin or kMax. Nothing if the node has no value.
  std::optional<Op> reduction;
  uint8_t reduced = 0;

  // Whether an access may fault. A fault ends the loop before the batch that had it, and
  // kElementsDone says how far the loop got. So that the batch has had no effect, only the last
  // access may be a store.
  bool may_fault = false;
};

inline constexpr Access kElementsDone =
    Access::at(Location::kThread, offsetof(ThreadRecord, runtime_arguments), ValueKind::kInt);

// Whether the processor has the step at the program's widths. The backend defines it.
bool can_vectorize(const VectorStep& step, const VectorProgram& program);

}  // namespace bromo::optimizer
