// The registers of the one calling convention that all tiers share (see docs/architecture.md).
#pragma once

#include <array>

#include "target/x64/registers.h"

namespace bromo::x64 {

inline constexpr Register kThreadRegister = r15;
inline constexpr Register kMethodRegister = rbx;  // The callee's link, on entry.
inline constexpr Register kResultRegister = rax;  // Floats and doubles too, as their bits.

// Never holds a value across the sequences of `codegen`, nor at a site.
inline constexpr Register kScratch = r11;

// Argument slot i travels in the i-th of these.
inline constexpr std::array kArgumentRegisters = {rdi, rsi, rdx, rcx, r8, r9};

}  // namespace bromo::x64
