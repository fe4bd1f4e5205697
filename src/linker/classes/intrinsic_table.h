// Which methods of the library are intrinsics.
#pragma once

#include "layout/metadata/class.h"

namespace bromo::linker {

// Sets Method::intrinsic in the methods that a new class declares.
void mark_intrinsics(Class& type);

}  // namespace bromo::linker
