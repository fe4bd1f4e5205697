// Starting the linker.
#pragma once

#include "base/status.h"
#include "threads/thread.h"

namespace bromo::linker {

// Opens the class library under `options().java_home`, and loads and links the classes of
// well_known.h, without initialising any. The heap is ready and `stubs` is filled. It is an error
// if java.lang.Object has been replaced by a class that does not fit; any other failure is fatal.
Status bootstrap(Thread& thread);

// Tells the linker which loader is the system class loader. Called after System.initPhase3.
Throws<void> adopt_system_loader(Thread& thread, Handle class_loader);

}  // namespace bromo::linker
