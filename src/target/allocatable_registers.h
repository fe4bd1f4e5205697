#pragma once

#include "target/register_limits.h"

namespace bromo {

// For TargetDescription: all that are neither fixed nor the scratch register.
inline RegisterBits<2> allocatable_registers() {
  constexpr RegisterBits<2> kOne = 1;
  RegisterBits<2> general = 0;
  for (uint8_t i = 0; i < kRegisterCount; ++i) {
    if (!is_fixed(Register{i}) && Register{i} != kScratch) general |= kOne << i;
  }
  return general | ((kOne << kFloatRegisterCount) - 1) << kRegistersPerBank;
}

}  // namespace bromo
