// Where linking hands a class over to initialisation.
#pragma once

#include "layout/metadata/class.h"
#include "threads/thread.h"

namespace bromo::linker {

// Marks the class as linked, unless another thread has done so, and tells agents. No other thread
// initialises the class until they have heard: a debugger sets its first breakpoints then.
void become_linked(Thread& thread, Class& type);

}  // namespace bromo::linker
