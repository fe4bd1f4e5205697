#pragma once

#include "layout/code/code.h"

namespace bromo {

// A line for each instruction, with the scopes and the references of each site.
std::string list_instructions(const Code& code);

}  // namespace bromo
