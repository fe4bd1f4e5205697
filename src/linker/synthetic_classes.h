// The classes that have no class file. `array_class_of` is declared in loading.h.
#pragma once

#include "layout/class.h"
#include "threads/thread.h"

namespace bromo::linker {

Throws<Class*> create_primitive_class(Thread& thread, ValueKind kind);

}  // namespace bromo::linker
