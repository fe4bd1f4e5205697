// Resetting the linker's records to the start of a run, for the snapshot.
#pragma once

#include <span>

#include "layout/metadata/loader.h"
#include "threads/thread.h"

namespace bromo::linker {

// Whether the snapshot keeps the module: true for the boot layer's modules, and for the unnamed
// modules of the platform and application loaders. The library makes the others afresh.
bool outlives_run(const Module& module);

// Prepares the boot loader's metadata for the snapshot: drops every class that is not in `classes`,
// discards the profiles and code of the rest, resolves each constant pool entry whose target is
// kept, and clears each entry whose object has left the mirror's constants. The world is stopped,
// and must never run again.
void prepare_for_snapshot(Thread& thread, std::span<Class* const> classes,
                          FunctionRef<bool(const Class&)> stays_initialized);

// --- In the process that has taken those records over

// Forgets all modules but java.base, their classes and their loaders. The library defines them
// again.
void keep_only_java_base();
// Points each method at this process's stubs.
void reset_method_entries();

}  // namespace bromo::linker
