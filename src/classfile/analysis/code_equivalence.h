// Whether two methods have equivalent code, though their constant pools may be in a different
// order.
#pragma once

#include "classfile/method_code.h"

namespace bromo::classfile {

struct CodeSource {
  MethodCode code;
  ConstantPool pool;
  Attributes class_attributes;  // For the bootstrap methods.
};

// Whether both methods have the same instructions and handlers at the same offsets, with equal
// constants. Both must be verified.
bool is_equivalent(const CodeSource& one, const CodeSource& other);

}  // namespace bromo::classfile
