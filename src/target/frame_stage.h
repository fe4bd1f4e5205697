// What the instructions say about a thread that was stopped at an arbitrary one of them.
#pragma once

#include <span>

#include "base/units.h"

namespace bromo {

// The registers that a stack walk starts from.
struct StackRegisters {
  Address pc;
  Address sp;
  Address fp;
};

enum class FrameStage : uint8_t {
  kAbsent,      // The frame pointer is the caller's, and the return address is on top of the stack.
  kLinkPushed,  // The same, under the caller's frame pointer.
  kBuilt,
};

// How far the prologue of `code`, which is entered by a call of its first byte, has come at `pc`.
FrameStage stage_after_entry(std::span<const uint8_t> code, Address pc);

// These take an address in generated code.
bool is_returning(Address pc);  // The frame is gone already.
bool follows_call(Address pc);
bool follows_java_call(Address pc);

}  // namespace bromo
