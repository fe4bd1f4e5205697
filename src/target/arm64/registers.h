// The registers and condition codes of AArch64, numbered as instructions encode them.
#pragma once

#include <cstdint>

#include "target/registers.h"

namespace bromo::arm64 {

inline constexpr Register x0{0}, x1{1}, x2{2}, x3{3}, x4{4}, x5{5}, x6{6}, x7{7}, x8{8}, x9{9},
    x10{10}, x11{11}, x12{12}, x13{13}, x14{14}, x15{15}, x16{16}, x17{17}, x18{18}, x19{19},
    x20{20}, x21{21}, x22{22}, x23{23}, x24{24}, x25{25}, x26{26}, x27{27}, x28{28}, x29{29},
    x30{30};
// Both are encoded as 31, and each field of an instruction takes only one of them.
inline constexpr Register zr{31}, sp{63};

// After a comparison of floats a NaN counts as less, as above, and as overflow.
enum class Condition : uint8_t {
  kEqual,
  kNotEqual,
  kAboveEqual,
  kBelow,
  kNegative,
  kNotNegative,
  kOverflow,
  kNoOverflow,
  kAbove,
  kBelowEqual,
  kGreaterEqual,
  kLess,
  kGreater,
  kLessEqual,
};

constexpr Condition negate(Condition condition) {
  return static_cast<Condition>(static_cast<uint8_t>(condition) ^ 1);
}

// As they are written in an instruction that takes all 64 bits, or a whole vector.
const char* name_of(Register reg);
const char* name_of(FloatRegister reg);

}  // namespace bromo::arm64
