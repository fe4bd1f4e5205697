// The Class object of each class, which also holds its statics and its resolved constants.
#pragma once

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::linker {

// Lays out the statics and makes the mirror. The class is otherwise complete.
Throws<Handle> create_mirror(Thread& thread, Class& type, Handle protection_domain = {},
                             Handle class_data = {});

// Keeps `object`, which may be null, alive as long as the class. Returns its index in the mirror's
// constants, which is never 0.
Throws<uint32_t> add_constant(Thread& thread, Class& type, Handle object);

// Replaces the object at index 0 of the mirror's constants. The class has a constant, and the world
// is stopped.
void set_spare_constant(const Class& type, Ref object);

// Returns an element of the mirror's constants: a resolved word's object, or
// ResolvedCall::appendix.
Ref resolved_object(const Class& from, uint32_t constant_index);

}  // namespace bromo::linker
