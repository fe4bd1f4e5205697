// Taking the linker's records back to the start of a run, for the snapshot.
#pragma once

#include <span>

#include "layout/metadata/loader.h"
#include "threads/thread.h"

namespace bromo::linker {

// The boot layer's modules, and the unnamed ones of the platform and application loaders. The
// library makes the others afresh.
bool outlives_run(const Module& module);

// Leaves only these classes of the boot loader, cold, and with all that can be resolved among them
// resolved. What their mirrors' constants no longer have is forgotten. The world is stopped for
// good.
void rewind_to_start(Thread& thread, std::span<Class* const> classes,
                     FunctionRef<bool(const Class&)> stays_initialized);

// --- In the process that has taken those records over

// Forgets the other modules, their classes and their loaders. The library defines them again.
void keep_only_java_base();
// Points each method at this process's stubs.
void reset_method_entries();

}  // namespace bromo::linker
