// What native wrappers and foreign stubs share: the native frame, and the way out of Java and back.
#pragma once

#include "codegen/sequences/java_masm.h"

namespace bromo::codegen {

// Builds a native frame for the method in the method register, with the stack aligned for C. Its
// first slots get the arguments that came in registers, and `extra_bytes` follow them.
void enter_native_frame(JavaMasm& masm, uint32_t argument_slots, uint32_t extra_bytes);
// Where a native frame has an argument.
Memory native_frame_argument(uint32_t slot, uint32_t argument_slots);

// Makes the frame the anchor, and lets safepoints pass the thread by.
void leave_java(JavaMasm& masm);
// Makes the thread running again, and waits if it is being stopped. It changes what a C call may.
void reenter_java(JavaMasm& masm);

}  // namespace bromo::codegen
