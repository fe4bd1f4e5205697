// What the stores so far have left in each local variable, whether or not it will be read again.
#pragma once

#include <vector>

#include "classfile/method_code.h"

namespace bromo::classfile {

enum class LocalKind : uint8_t {
  kUnset,  // Unset on every path.
  kReference,
  kNumber,      // Also where the paths disagree; the bits then mean nothing.
  kWideNumber,  // The first slot of a long or double. The second is a kNumber.
};

// Returns the kinds before the reachable instruction at `bci` executes. A return address counts as
// a reference.
std::vector<LocalKind> local_kinds_at(const MethodBody& method, Bci bci);

}  // namespace bromo::classfile
