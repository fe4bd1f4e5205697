// What the instructions say about a thread that was stopped at an arbitrary one of them.
#pragma once

#include <optional>
#include <span>

#include "base/units.h"

namespace bromo {

// The registers that a stack walk starts from.
struct StackRegisters {
  Address pc;
  Address sp;
  Address fp;
  // The link register. Empty if a call pushes its return address instead.
  std::optional<Address> link;
};

enum class FrameStage : uint8_t {
  // The frame pointer is the caller's. The return address is in the link register if there is one,
  // and otherwise on top of the stack.
  kAbsent,
  kLinkPushed,  // The frame link is on top of the stack, but the frame pointer is the caller's.
  kBuilt,
};

// How far the prologue of `code`, which is entered by a call of its first byte, has come at `pc`.
FrameStage stage_after_entry(std::span<const uint8_t> code, Address pc);

// These take an address in generated code.
bool is_returning(Address pc);  // The frame is gone already.
bool follows_call(Address pc);
bool follows_java_call(Address pc);

}  // namespace bromo
