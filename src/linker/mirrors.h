// The Class object of each class, which also holds its statics and its resolved constants.
#pragma once

#include "layout/class.h"
#include "threads/thread.h"

namespace bromo::linker {

// Lays out the statics and makes the mirror. The class is otherwise complete.
Throws<Handle> create_mirror(Thread& thread, Class& type, Handle protection_domain = {},
                             Handle class_data = {});

// For the classes that were made before their module's object.
void set_mirror_module(const Class& type);

// Keeps `object`, which may be null, as long as the class. Returns its index, which is not 0.
Throws<uint32_t> add_constant(Thread& thread, Class& type, Handle object);

// Replaces the object at index 0. The class has a constant, and the world is stopped.
void set_spare_constant(const Class& type, Ref object);

}  // namespace bromo::linker
