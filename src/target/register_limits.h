// The room that tables and sets of registers need for the target's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "target/abi.h"

namespace bromo {

// Of general registers, and of floating ones.
inline constexpr uint32_t kRegistersPerBank = std::max(kRegisterCount, kFloatRegisterCount);
static_assert(kRegistersPerBank <= 32, "a set of both banks is one word");

// A bit for each register of so many banks.
template <uint32_t kBanks>
using RegisterBits =
    std::conditional_t<kBanks * kRegistersPerBank <= 16, uint16_t,
                       std::conditional_t<kBanks * kRegistersPerBank <= 32, uint32_t, uint64_t>>;

}  // namespace bromo
