// How many registers the structures that all instruction sets share have room for.
#pragma once

#include <cstdint>
#include <type_traits>

namespace bromo {

// Of general registers, and of floating ones: the most that any supported target has.
inline constexpr uint32_t kRegistersPerBank = 16;

// A bit for each register of so many banks.
template <uint32_t kBanks>
using RegisterBits =
    std::conditional_t<kBanks * kRegistersPerBank <= 16, uint16_t,
                       std::conditional_t<kBanks * kRegistersPerBank <= 32, uint32_t, uint64_t>>;

}  // namespace bromo
