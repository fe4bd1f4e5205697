// What native wrappers and foreign stubs share: C's registers, and the way out of Java and back.
#pragma once

#include "codegen/x64/macro_assembler.h"

namespace bromo::x64 {

inline constexpr std::array kCIntegerRegisters = {rdi, rsi, rdx, rcx, r8, r9};
inline constexpr uint32_t kCFloatRegisters = 8;

// Builds a native frame for the method in the method register, with the stack aligned for C. Its
// first slots get the arguments that came in registers, and `extra_bytes` follow them.
void enter_native_frame(MacroAssembler& masm, uint32_t argument_slots, uint32_t extra_bytes);
// Where such a frame has an argument.
Memory native_frame_argument(uint32_t slot, uint32_t argument_slots);

// Makes the frame the anchor, and lets safepoints pass the thread by.
void leave_java(MacroAssembler& masm);
// The way back, which waits if the thread is being stopped. It changes what a C call may.
void reenter_java(MacroAssembler& masm);

}  // namespace bromo::x64
