// Whether a method's `monitorenter` and `monitorexit` instructions nest properly.
#pragma once

#include "classfile/analysis/control_flow.h"

namespace bromo::classfile {

// True if, on every path, each `monitorexit` releases the object of the latest open `monitorenter`,
// paths meet with the same monitors open, and none is open when the method returns or an exception
// leaves it. Such a `monitorexit` cannot throw, so its exception edges are ignored, as are the
// edges of instructions without `can_throw` and the edges behind a catch-all handler. False if
// `flow` has monitors and shared subroutines.
bool has_balanced_monitors(Arena& arena, const ControlFlow& flow);

}  // namespace bromo::classfile
