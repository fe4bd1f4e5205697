// What the stores so far have left in each local variable, whether or not it will be read again.
#pragma once

#include <vector>

#include "classfile/method_code.h"

namespace bromo::classfile {

enum class LocalKind : uint8_t {
  kUnset,  // On every path.
  kReference,
  kNumber,      // Or the paths disagree, and its bits mean nothing.
  kWideNumber,  // The first slot of a long or double. The second is a kNumber.
};

// Before the reachable instruction at `bci` executes. A return address counts as a reference.
std::vector<LocalKind> local_kinds_at(const MethodBody& method, Bci bci);

}  // namespace bromo::classfile
