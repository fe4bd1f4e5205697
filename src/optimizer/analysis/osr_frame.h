// What a template frame holds at a loop header, for the code that adopts it.
#pragma once

#include "optimizer/analysis/method_analysis.h"
#include "optimizer/ir/ops.h"

namespace bromo::optimizer {

struct OsrFrame {
  // The locals, then the operand stack. A dead slot, or the second of two, is kVoid.
  std::span<Type> slots;
  uint32_t lock_count;          // Includes the lock of a synchronized method.
  classfile::SlotSet assigned;  // The locals that the method writes anywhere.
};

OsrFrame describe_osr_frame(Arena& arena, MethodAnalysis& analysis, Bci header);

}  // namespace bromo::optimizer
