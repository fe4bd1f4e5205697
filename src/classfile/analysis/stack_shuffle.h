// The instructions that rearrange the operand stack, for any analysis that models one.
#pragma once

#include <utility>

#include "classfile/opcodes.h"

namespace bromo::classfile {

constexpr bool is_stack_shuffle(Opcode opcode) {
  return is_between(opcode, Opcode::kPop, Opcode::kSwap);
}

// Applies a `pop`, `dup` or `swap` to the slots below `top`, and returns the new top.
template <typename Slot>
Slot* shuffle_stack(Opcode opcode, Slot* top) {
  const int touched = info(opcode).pops;
  const int copied = info(opcode).pushes - touched;
  if (opcode == Opcode::kSwap) {
    std::swap(top[-1], top[-2]);
  } else if (copied > 0) {
    for (int i = 1; i <= touched; ++i) top[copied - i] = top[-i];
    for (int i = 0; i < copied; ++i) top[i - touched] = top[i];
  }
  return top + copied;
}

}  // namespace bromo::classfile
