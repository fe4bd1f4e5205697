// Classes as agents see them.
#pragma once

#include <vector>

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::jvmti {

// Returns the mirror of each class and array class, in new handles.
std::vector<Handle> loaded_classes(Thread& self);

// Whether GetClassFields lists the field. Heap walks number only the listed fields.
bool is_listed(const Field& field);

// Whether the class can be redefined.
bool is_modifiable(const Class& type);

}  // namespace bromo::jvmti
