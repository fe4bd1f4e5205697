// The errors of a call that selects no method, or a method that cannot run (JVMS 6.5).
#pragma once

#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::linker {

// For runtime::throw_selection_error: `method` has `stubs.selection_error` as its entry. `receiver`
// may be null.
Thrown raise_selection_error(Thread& thread, const Method& method, const Class* receiver);

}  // namespace bromo::linker
