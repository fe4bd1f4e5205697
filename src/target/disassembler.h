// Machine code as text, for dumps and crash reports. The decoder is a library that is loaded
// at the first use: Zydis on x86-64, and Capstone on AArch64.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/function_ref.h"
#include "base/units.h"

namespace bromo {

struct DisassembledInstruction {
  std::string text;
  uint32_t length;
};

// The first instruction of `code`, which runs at `address`. What cannot be decoded is shown as
// data; so is everything when the library is not installed.
DisassembledInstruction disassemble_one(std::span<const uint8_t> code, Address address);

// One line per instruction. `comment` gives the note, if any, for the instruction at an offset.
std::string disassemble(std::span<const uint8_t> code, Address address,
                        FunctionRef<std::string(uint32_t offset)> comment);
std::string disassemble(std::span<const uint8_t> code, Address address);

}  // namespace bromo
