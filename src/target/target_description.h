// The facts about the machine that the code generators ask for. Its registers and calling
// conventions are in the folder of its instruction set.
#pragma once

#include <cstdint>

#include "base/value_kind.h"

namespace bromo {

struct TargetDescription {
  uint32_t word_bytes;
  uint32_t reference_bytes;
  uint32_t page_bytes;
  uint32_t cache_line_bytes;
  uint32_t stack_alignment;  // At a call.
  uint32_t stack_bias;       // From the stack pointer to the first byte of the frame.
  uint32_t code_alignment;   // Of method entries and hot loops.
  uint32_t vector_bytes;
  // An access this near to null is sure to fault, so it needs no explicit check.
  uint32_t implicit_null_check_limit;
  bool two_slot_value_in_last_slot;  // Which of its two slots holds a long or a double.
  bool can_embed_objects;
  bool is_multiprocessor;
  bool has_fused_multiply_add;

  constexpr uint32_t bytes_of(ValueKind kind) const {
    return kind == ValueKind::kReference ? reference_bytes : size_in_bytes(kind);
  }
  constexpr uint32_t round_frame(uint32_t bytes) const {
    return (bytes + stack_alignment - 1) & ~(stack_alignment - 1);
  }
};

const TargetDescription& target_description();

// Differs between processors for which the code generators may choose different instructions.
uint64_t processor_features();

}  // namespace bromo
