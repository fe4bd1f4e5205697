// The registers and condition codes of x86-64, numbered as instructions encode them.
#pragma once

#include <cstdint>

#include "target/registers.h"

namespace bromo::x64 {

using XmmRegister = FloatRegister;

inline constexpr Register rax{0}, rcx{1}, rdx{2}, rbx{3}, rsp{4}, rbp{5}, rsi{6}, rdi{7}, r8{8},
    r9{9}, r10{10}, r11{11}, r12{12}, r13{13}, r14{14}, r15{15};
inline constexpr XmmRegister xmm0{0}, xmm1{1}, xmm2{2}, xmm3{3}, xmm4{4}, xmm5{5}, xmm6{6}, xmm7{7},
    xmm8{8}, xmm9{9}, xmm10{10}, xmm11{11}, xmm12{12}, xmm13{13}, xmm14{14}, xmm15{15};

// Below and above compare unsigned values and floats; less and greater compare signed values.
enum class Condition : uint8_t {
  kOverflow,
  kNoOverflow,
  kBelow,
  kAboveEqual,
  kEqual,
  kNotEqual,
  kBelowEqual,
  kAbove,
  kSign,
  kNotSign,
  kParity,
  kNoParity,
  kLess,
  kGreaterEqual,
  kLessEqual,
  kGreater,
  kCarry = kBelow,
  kNoCarry = kAboveEqual,
  kZero = kEqual,
  kNotZero = kNotEqual,
};

constexpr Condition negate(Condition condition) {
  return static_cast<Condition>(static_cast<uint8_t>(condition) ^ 1);
}

constexpr const char* name_of(Register reg) {
  constexpr const char* kNames[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                    "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
  return kNames[static_cast<uint8_t>(reg)];
}

constexpr const char* name_of(XmmRegister reg) {
  constexpr const char* kNames[] = {"xmm0",  "xmm1",  "xmm2",  "xmm3", "xmm4",  "xmm5",
                                    "xmm6",  "xmm7",  "xmm8",  "xmm9", "xmm10", "xmm11",
                                    "xmm12", "xmm13", "xmm14", "xmm15"};
  return kNames[static_cast<uint8_t>(reg)];
}

}  // namespace bromo::x64
