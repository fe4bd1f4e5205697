// Classes as agents see them.
#pragma once

#include <vector>

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::jvmti {

// The mirror of each class and array class, in new handles.
std::vector<Handle> loaded_classes(Thread& self);

// Whether GetClassFields gives it. Heap walks number those that it gives.
bool is_listed(const Field& field);

// Whether it can be redefined.
bool is_modifiable(const Class& type);

}  // namespace bromo::jvmti
