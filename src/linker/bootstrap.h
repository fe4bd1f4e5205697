// Starting the linker.
#pragma once

#include <string>

#include "threads/thread.h"

namespace bromo::linker {

// What the linker needs of later layers. `vm` fills it in before any Java code runs.
struct LinkerHooks {
  // Those of runtime/monitors.h, for loaders that are not parallel capable.
  void (*enter_monitor)(Thread& thread, Handle object);
  void (*release_locks_above)(Thread& thread, size_t depth);
};

extern LinkerHooks linker_hooks;

// Opens the class library under `options().java_home`, and loads and links the classes of
// well_known.h, without initialising any. The heap is ready and `stubs` is filled. It also
// registers the linker's roots and class unloading with the heap. Returns a complaint if
// java.lang.Object has been replaced by one that does not fit; any other failure is fatal.
[[nodiscard]] std::string bootstrap(Thread& thread);

// After System.initPhase3: tells the linker which loader is the system's.
Throws<void> adopt_system_loader(Thread& thread, Handle class_loader);

}  // namespace bromo::linker
