// The text of NullPointerException.getExtendedNPEMessage.
#pragma once

#include <optional>
#include <string>

#include "classfile/method_code.h"

namespace bromo::classfile {

// Says what the instruction at `bci` could not do, and which expression was null, in modified
// UTF-8. Returns nullopt if the instruction dereferences nothing, as when the program made the
// exception itself.
std::optional<std::string> null_pointer_message(const MethodBody& method, Bci bci);

}  // namespace bromo::classfile
