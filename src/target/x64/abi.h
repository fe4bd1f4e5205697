// The registers of x86-64 by role, and the System V convention. target/abi.h explains each name.
#pragma once

#include <array>

#include "base/units.h"
#include "target/x64/registers.h"

namespace bromo {

inline constexpr uint32_t kRegisterCount = 16;
inline constexpr uint32_t kFloatRegisterCount = 16;

inline constexpr Register kStackPointer = x64::rsp;
inline constexpr Register kFramePointer = x64::rbp;
inline constexpr Register kLinkRegister = kNoRegister;
inline constexpr Register kThreadRegister = x64::r15;
inline constexpr Register kWindowRegister = x64::r14;
inline constexpr std::array<Register, 0> kMasmRegisters{};
inline constexpr uint32_t kFrameAlignment = 8;

inline constexpr Register kMethodRegister = x64::rbx;
inline constexpr Register kResultRegister = x64::rax;
inline constexpr std::array kArgumentRegisters = {x64::rdi, x64::rsi, x64::rdx,
                                                  x64::rcx, x64::r8,  x64::r9};
inline constexpr Register kScratch = x64::r11;
inline constexpr Register kTemporary = x64::r10;
inline constexpr std::array kSavedTemporaries = {x64::r12, x64::r13};
inline constexpr FloatRegister kFloatScratch = x64::xmm15;

inline constexpr Register kExpectedRegister = x64::rax;
inline constexpr Register kQuotientRegister = x64::rax;
inline constexpr Register kRemainderRegister = x64::rdx;
inline constexpr Register kShiftCountRegister = x64::rcx;

inline constexpr size_t kCallRangeBytes = 2 * kGiB;

inline constexpr std::array kCArgumentRegisters = kArgumentRegisters;
inline constexpr uint32_t kCFloatArgumentCount = 8;
inline constexpr Register kCResultRegister = x64::rax;
inline constexpr std::array kCalleeSavedRegisters = {x64::rbx, x64::r12, x64::r13, x64::r14,
                                                     x64::r15};
inline constexpr std::array<FloatRegister, 0> kCalleeSavedFloatRegisters{};
inline constexpr uint32_t kCStackAlignment = 16;
inline constexpr uint32_t kCRedZoneBytes = 128;
inline constexpr uint32_t kCEntrySaveBytes = 0;

}  // namespace bromo
