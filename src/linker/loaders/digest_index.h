// Finding a loaded class by its Class::digest.
#pragma once

#include "layout/metadata/class.h"

namespace bromo::linker {

// Returns the newest class with that digest, or null. The class may be dying: see
// heap::mirror_if_alive.
Class* find_class_by_digest(uint64_t digest);
// Builds the index now, which the first search would have to do.
void index_classes_by_digest();

// The caller of these two functions holds `tables_mutex`.
void index_by_digest(Class& type);

void unindex_by_digest(const Class& type);

}  // namespace bromo::linker
