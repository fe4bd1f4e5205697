// The quickest form of heap::copy_primitives for a size that varies from call to call.
#pragma once

#include "base/units.h"

namespace bromo::codegen {

// Each instruction set defines it.
Address primitive_copy_function();

}  // namespace bromo::codegen
