#pragma once

#include "layout/code/code.h"

namespace bromo {

// Disassembles the code: a line for each instruction, with the scopes and references of each site.
std::string list_instructions(const Code& code);

}  // namespace bromo
