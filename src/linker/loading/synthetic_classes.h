// The classes that have no class file. `array_class_of` is declared in loading.h.
#pragma once

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::linker {

Throws<Class*> create_primitive_class(Thread& thread, ValueKind kind);

// See redefinition.h. A keeper counts as a primitive type, which tools leave out of their lists of
// classes.
Throws<Class*> create_keeper(Thread& thread, const Class& holder);

}  // namespace bromo::linker
