// The linker's part in marking; see heap::Hooks.
#pragma once

#include "base/function_ref.h"
#include "layout/metadata/class.h"

namespace bromo::linker {

void visit_root_classes(FunctionRef<void(const Class&)> visit);
void unlink_dead_classes(FunctionRef<bool(Ref)> is_live);
bool forget_next_dead_classes();
bool free_next_dead();

// Counts from the start, array classes and keepers included. Safe in a signal handler.
uint64_t unloaded_class_count();

}  // namespace bromo::linker
