// The registers and condition codes of x86-64, numbered as instructions encode them.
#pragma once

#include <cstdint>

namespace bromo::x64 {

// clang-format off
enum class Register : uint8_t {
  rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15,
};
enum class XmmRegister : uint8_t {
  xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7,
  xmm8, xmm9, xmm10, xmm11, xmm12, xmm13, xmm14, xmm15,
};
// clang-format on
using enum Register;
using enum XmmRegister;

inline constexpr unsigned kRegisterCount = 16;
inline constexpr unsigned kXmmRegisterCount = 16;
inline constexpr Register kNoRegister{0xff};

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
