// The linker's part in a full collection; see heap::Hooks.
#pragma once

#include "base/function_ref.h"
#include "layout/class.h"

namespace bromo::linker {

void visit_root_classes(FunctionRef<void(const Class&)> visit);
void unload_classes(FunctionRef<bool(Ref)> is_live);

}  // namespace bromo::linker
