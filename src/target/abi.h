// The registers of generated code by role, which each instruction set assigns in its own abi.h.
// docs/architecture.md describes the calling convention that all tiers share.
//
// Fixed for as long as generated code runs:
//   kStackPointer      The end of Java's stack, aligned to kFrameAlignment. Nothing below it keeps
//                      its value. The interpreter moves it by single slots, so where the hardware's
//                      own must stay more aligned, this is a general register, and `Masm` keeps the
//                      hardware's below it.
//   kFramePointer      Points at the frame link.
//   kLinkRegister      Where a call leaves its return address; kNoRegister if the call pushes it.
//   kThreadRegister    The current ThreadRecord.
//   kWindowRegister    The base of the VM's window, unless that base is 0.
//   kMasmRegisters     What else `Masm` keeps for itself, to build addresses and constants in.
//
// Not kept across a Java call, and all different:
//   kMethodRegister    The callee's link, on entry.
//   kResultRegister    Floats and doubles too, as their bits.
//   kArgumentRegisters Argument slot i travels in the i-th.
//   kScratch           Holds no value across a sequence of `codegen`, nor at a site.
//   kTemporary         Carries nothing in a call, whether of Java or of C.
//   kSavedTemporaries  Two that carry nothing in a Java call, and that C keeps.
//   kFloatScratch      No tier allocates it.
//
// Where operations of `Masm` take an operand:
//   kExpectedRegister, kQuotientRegister, kRemainderRegister, kShiftCountRegister
//
// kCallRangeBytes is how far a call or a jump to other generated code reaches, in either direction.
//
// C's convention, in which float arguments and results start at float register 0:
//   kCArgumentRegisters, kCFloatArgumentCount, kCResultRegister, kCStackAlignment,
//   kCalleeSavedRegisters (without the frame and stack pointers), kCalleeSavedFloatRegisters,
//   kCRedZoneBytes (how far below the stack pointer a function may keep values),
//   kCEntrySaveBytes (what Masm::enter_frame_from_c keeps between the link and the arguments)
#pragma once

#include <array>
#include <cstddef>

#include "base/window.h"
#include "target/isa.h"
#include "target/registers.h"

#include BROMO_ABI_HEADER

namespace bromo {

// What a call puts on the stack.
inline constexpr int32_t kReturnAddressBytes = kLinkRegister == kNoRegister ? sizeof(void*) : 0;

inline constexpr uint32_t kArgumentRegisterCount = kArgumentRegisters.size();
inline constexpr FloatRegister kCFloatResultRegister{0};

inline bool has_window_register() { return window_base != 0; }
inline Register window_register() { return has_window_register() ? kWindowRegister : kNoRegister; }

template <typename Kind, size_t kCount>
constexpr bool is_among(Kind reg, const std::array<Kind, kCount>& registers) {
  for (const Kind each : registers) {
    if (each == reg) return true;
  }
  return false;
}

// Whether the register never holds a value of the program.
inline bool is_fixed(Register reg) {
  return reg == kStackPointer || reg == kFramePointer || reg == kLinkRegister ||
         reg == kThreadRegister || reg == window_register() || is_among(reg, kMasmRegisters);
}

// What the portable code assumes of an assignment.
constexpr bool is_argument_or_result(Register reg) {
  return reg == kResultRegister || is_among(reg, kArgumentRegisters);
}
static_assert(kArgumentRegisterCount == 6);
static_assert([] {
  for (size_t i = 0; i < kArgumentRegisterCount; ++i) {
    if (kArgumentRegisters[i] != kCArgumentRegisters[i]) return false;
  }
  return true;
}());
static_assert(!is_among(kResultRegister, kCArgumentRegisters));
static_assert(kExpectedRegister == kResultRegister);
static_assert(is_argument_or_result(kQuotientRegister) &&
              is_argument_or_result(kRemainderRegister) &&
              is_argument_or_result(kShiftCountRegister));
static_assert(is_among(kMethodRegister, kCalleeSavedRegisters) &&
              is_among(kThreadRegister, kCalleeSavedRegisters) &&
              is_among(kWindowRegister, kCalleeSavedRegisters) &&
              is_among(kSavedTemporaries[0], kCalleeSavedRegisters) &&
              is_among(kSavedTemporaries[1], kCalleeSavedRegisters));

}  // namespace bromo
