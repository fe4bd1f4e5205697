// Registers by their hardware numbers. target/abi.h names them by role.
#pragma once

#include <cstdint>

namespace bromo {

enum class Register : uint8_t {};
enum class FloatRegister : uint8_t {};

inline constexpr Register kNoRegister{0xff};

}  // namespace bromo
