// The registers of AArch64 by role, and the procedure call standard. target/abi.h explains each
// name.
//
// Java's stack pointer is x28. The hardware's never lies above it, so that a signal's frame spares
// Java's. It is aligned only at a call of C: the processor checks it only as the base of an access.
#pragma once

#include <array>

#include "base/units.h"
#include "target/arm64/registers.h"

namespace bromo {

namespace arm64 {

// Masm's own: for an address, for a value, and for what an operation needs beyond those.
inline constexpr Register kAddressTemp = x16;
inline constexpr Register kValueTemp = x17;
inline constexpr Register kSpareTemp = x18;
inline constexpr FloatRegister kFloatTemp{31};

}  // namespace arm64

inline constexpr uint32_t kRegisterCount = 31;
inline constexpr uint32_t kFloatRegisterCount = 31;  // Without Masm's own.

inline constexpr Register kStackPointer = arm64::x28;
inline constexpr Register kFramePointer = arm64::x29;
inline constexpr Register kLinkRegister = arm64::x30;
inline constexpr Register kThreadRegister = arm64::x27;
inline constexpr Register kWindowRegister = arm64::x26;
inline constexpr std::array kMasmRegisters = {arm64::kAddressTemp, arm64::kValueTemp,
                                              arm64::kSpareTemp};
inline constexpr uint32_t kFrameAlignment = 8;

inline constexpr Register kMethodRegister = arm64::x19;
inline constexpr Register kResultRegister = arm64::x9;  // x8 carries the address of C's result.
inline constexpr std::array kArgumentRegisters = {arm64::x0, arm64::x1, arm64::x2,
                                                  arm64::x3, arm64::x4, arm64::x5};
inline constexpr Register kScratch = arm64::x15;
inline constexpr Register kTemporary = arm64::x14;
inline constexpr std::array kSavedTemporaries = {arm64::x20, arm64::x21};
inline constexpr FloatRegister kFloatScratch{30};

inline constexpr Register kExpectedRegister = kResultRegister;
inline constexpr Register kQuotientRegister = kResultRegister;
inline constexpr Register kRemainderRegister = arm64::x2;
inline constexpr Register kShiftCountRegister = arm64::x3;

inline constexpr size_t kCallRangeBytes = 128 * kMiB;

inline constexpr std::array kCArgumentRegisters = {arm64::x0, arm64::x1, arm64::x2, arm64::x3,
                                                   arm64::x4, arm64::x5, arm64::x6, arm64::x7};
inline constexpr uint32_t kCFloatArgumentCount = 8;
inline constexpr Register kCResultRegister = arm64::x0;
inline constexpr std::array kCalleeSavedRegisters = {arm64::x19, arm64::x20, arm64::x21,
                                                     arm64::x22, arm64::x23, arm64::x24,
                                                     arm64::x25, arm64::x26, arm64::x27};
inline constexpr std::array kCalleeSavedFloatRegisters = {
    FloatRegister{8},  FloatRegister{9},  FloatRegister{10}, FloatRegister{11},
    FloatRegister{12}, FloatRegister{13}, FloatRegister{14}, FloatRegister{15}};
inline constexpr uint32_t kCStackAlignment = 16;
inline constexpr uint32_t kCRedZoneBytes = 0;
inline constexpr uint32_t kCEntrySaveBytes = 16;  // C's x28.

}  // namespace bromo
