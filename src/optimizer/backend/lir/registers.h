// The registers of both banks in one numbering, and sets of them.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "base/units.h"
#include "target/register_limits.h"

namespace bromo::optimizer::lir {

// General registers by their hardware numbers, then floating ones from kRegistersPerBank.
enum class Register : uint8_t {};
using RegisterMask = RegisterBits<2>;

// Every bit of a mask counts, since the complement of a set has those beyond both banks too.
inline constexpr uint32_t kRegisterCount = 8 * sizeof(RegisterMask);
inline constexpr Register kNoRegister{0xFF};
// The location of a value that is in no register: its stack slot or, for a constant, wherever the
// constant is made from.
inline constexpr Register kHome = kNoRegister;
inline constexpr RegisterMask kAllRegisters = ~RegisterMask{0};
inline constexpr RegisterMask kGeneralRegisters = (RegisterMask{1} << kRegistersPerBank) - 1;

constexpr Register register_of(bromo::Register reg) { return Register{raw(reg)}; }
constexpr Register register_of(FloatRegister reg) {
  return static_cast<Register>(kRegistersPerBank + raw(reg));
}

constexpr bool is_general(Register reg) { return raw(reg) < kRegistersPerBank; }
constexpr bromo::Register as_general(Register reg) { return bromo::Register{raw(reg)}; }
constexpr FloatRegister as_floating(Register reg) {
  return static_cast<FloatRegister>(raw(reg) - kRegistersPerBank);
}

constexpr RegisterMask mask_of(Register reg) {
  return reg == kNoRegister ? 0 : RegisterMask{1} << raw(reg);
}
// `regs` are the target's registers, of either bank.
constexpr RegisterMask set_of(auto... regs) { return (mask_of(register_of(regs)) | ...); }
constexpr Register first_in(RegisterMask mask) {
  return mask == 0 ? kNoRegister : static_cast<Register>(std::countr_zero(mask));
}

// For `for (Register reg : RegistersIn{mask})`.
struct RegistersIn {
  RegisterMask mask;

  RegistersIn begin() const { return *this; }
  static RegistersIn end() { return {0}; }
  Register operator*() const { return first_in(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const RegistersIn&) const = default;
};

// A dense table by register.
template <typename T>
class RegisterMap {
 public:
  T& operator[](Register reg) { return entries_[raw(reg)]; }
  const T& operator[](Register reg) const { return entries_[raw(reg)]; }
  bool operator==(const RegisterMap&) const = default;

 private:
  std::array<T, kRegisterCount> entries_{};
};

}  // namespace bromo::optimizer::lir
