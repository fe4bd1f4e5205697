// The analyses of bytecode trust the verifier, and write out of bounds on code that it would
// refuse. A core file may be damaged anywhere, so the inspector verifies a class again before it
// uses them.
#pragma once

#include "layout/frames/frame_walker.h"

namespace bromo::heapwalk {

// These may fault, so call them inside `Memory::attempt`. A VM that reads itself is always intact.
bool has_intact_code(const Method& method);
// Whether its references and locals may be looked for.
bool has_intact_code(const Frame& frame);

}  // namespace bromo::heapwalk
