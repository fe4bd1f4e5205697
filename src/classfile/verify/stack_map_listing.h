// A StackMapTable as text, for the message of a VerifyError.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace bromo::classfile {

// Returns one indented line for each frame, as it is encoded. The table may be damaged.
std::string list_stack_map(std::span<const uint8_t> table);

}  // namespace bromo::classfile
