// Recognising a class of another run by its contents: see Class::digest.
#pragma once

#include "linker/class_factory.h"

namespace bromo::linker {

// Of a class that is otherwise complete.
uint64_t compute_digest(const Class& type, const ClassParts& parts);
// Of an array class or a primitive type.
uint64_t compute_synthetic_digest(const Class& type);

// The newest class with that digest, or null. It may be dying: see heap::mirror_if_alive.
Class* find_class_by_digest(uint64_t digest);

// `tables_mutex` is held.
void index_by_digest(Class& type);
void unindex_by_digest(const Class& type);

}  // namespace bromo::linker
